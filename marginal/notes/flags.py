"""Advice as the flags that a user can add. A flag has the name of its keyword in Python."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pcalg_bridge.common import InputError, Problem, advice, error_of

# The bridge's advice, as a command gives it.
IN_FLAGS = {
    advice.TO_SHORTEN_A_FIT: "Cap the size of conditioning sets (--max-set-size 3), or raise "
    "--time-limit. No cap limits the votes on colliders; --variant ifci --pdsep-colliders plain "
    "takes no votes.",
    advice.TO_CAP_THE_SETS: advice.TO_CAP_THE_SETS.replace("max_set_size", "--max-set-size"),
    advice.TO_FIND_MEMORY: f"{advice.TO_FIND_MEMORY} --jobs sets the number of workers.",
    advice.TO_NAME_THE_FORMAT: "Say which with --graph-format or --truth-format.",
    advice.TO_READ_KNOWLEDGE: "Pass it as --knowledge.",
    advice.TO_INSTALL_PCALG: "Run `marginal doctor --install`.",
    advice.TO_INSTALL_R: f"{advice.TO_INSTALL_R} `marginal doctor --install` installs pcalg.",
}


def refusal(problems: Sequence[Problem]) -> InputError:
    """One error that gives every cause, and one set of flags for them all."""
    flags = as_flags(with_remedies({}, problems))
    settles = "go on" if all(problem.remedy for problem in problems) else "settle some of that"
    error = InputError(error_of(problems).cause, f"To {settles}, add: {flags}" if flags else "")
    error.problems = tuple(problems)
    return error


def with_remedies(arguments: Mapping[str, Any], problems: Iterable[Problem]) -> dict[str, Any]:
    """`arguments` after each remedy. Lists are joined, and other values replaced."""
    result = dict(arguments)
    for problem in problems:
        for name, value in problem.remedy.items():
            if isinstance(value, list):
                result[name] = list(dict.fromkeys([*result.get(name, ()), *value]))
            else:
                result[name] = value
    return result


def as_flags(arguments: Mapping[str, Any]) -> str:
    """Python's arguments as they would be typed in a shell."""
    words = []
    for name, value in arguments.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
            continue
        texts = [str(each) for each in value] if isinstance(value, list) else [str(value)]
        if any(text.startswith("-") for text in texts):  # argparse would take it for a flag.
            words += [f"--{flag}={text}" for text in texts]
        else:
            words += [f"--{flag}", *texts]
    return shlex.join(words)
