"""What the bridge tells its user: errors, and caveats on what it had to assume."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from .advice import TO_SHORTEN_A_FIT

_OF_THE_TEST = ("test", "max_set_size")  # The remedies that are options of FCI.
_NO_MEMORY = re.compile(
    r"(?:cannot|could not|unable to|failed to) allocate|failed to map segment|cannot map zero-fill"
    r"|out of memory|memory exhausted|MemoryError|bad_alloc|can't start new thread",
    re.IGNORECASE,
)


class _Explained(Exception):
    """An error whose message is its `cause`, then any `advice` on what to do."""

    problems: tuple["Problem", ...] = ()  # Of a table that is refused.

    def __init__(self, cause: object = "", advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}" if advice else cause)
        self.cause, self.advice = str(cause), advice


class InputError(_Explained, ValueError):
    """A table, graph or option that cannot be used.

    Attributes
    ----------
    cause, advice : str
        What is wrong, and what to do about it. The error prints as both.

    Examples
    --------
    >>> from pcalg_bridge import FciOptions, InputError
    >>> try:
    ...     FciOptions(alpha=2)
    ... except InputError as error:
    ...     print(error.cause)
    alpha must be a number strictly between 0 and 1, not 2
    """


class SetupError(_Explained, RuntimeError):
    """R, pcalg or an optional library is missing. ``marginal doctor`` shows what was found.

    Attributes
    ----------
    cause, advice : str
        What is missing, and how to install it. The error prints as both.
    """


class FitError(_Explained, RuntimeError):
    """A fit gave no graph. `RError` and `FitTimeout` are its kinds.

    Attributes
    ----------
    cause, advice : str
        What went wrong, and what to do about it. The error prints as both.
    """


class RError(FitError):
    """R raised an error. The message is R's."""


class FitTimeout(FitError):
    """A fit ran past ``FciOptions.time_limit``."""

    @classmethod
    def after(cls, seconds: float) -> "FitTimeout":
        return cls(f"the fit passed its time limit of {seconds:g} s", TO_SHORTEN_A_FIT)


class Caveat(str):
    """The text of a warning. It also knows its kind, and the `columns` or `pairs` that it is of."""

    kind: str
    columns: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]

    def __new__(
        cls,
        kind: str,
        text: str,
        columns: Iterable[str] = (),
        pairs: Iterable[tuple[str, str]] = (),
    ) -> Self:
        caveat = super().__new__(cls, text)
        caveat.kind, caveat.columns, caveat.pairs = kind, tuple(columns), tuple(pairs)
        return caveat

    def __getnewargs__(self) -> tuple[Any, ...]:
        """For copies, and for workers. The other fields follow in the instance's dictionary."""
        return self.kind, str.__str__(self)


class Problem(NamedTuple):
    """One cause for refusing a table, and what settles it, if anything does.

    `remedy` holds arguments of ``read_table`` or `FciOptions`, such as ``{"skip": [2]}`` or
    ``{"test": "mixed"}``.
    """

    cause: str
    remedy: Mapping[str, Any] = {}
    columns: tuple[str, ...] = ()  # Those that cannot be used as they are.
    sources: tuple[str, ...] = ()  # Those that determine them, and that could go in their place.

    @classmethod
    def drop(cls, cause: str, names: Iterable[str]) -> "Problem":
        columns = tuple(names)
        return cls(cause, {"drop": list(columns)}, columns)


def error_of(problems: Sequence[Problem]) -> InputError:
    """One error that gives every cause, and keeps the problems for whoever can advise better."""
    causes = [problem.cause for problem in problems]
    if len(causes) == 1:
        cause = causes[0]
    else:
        cause = f"{len(causes)} things stop this table:\n- " + ".\n- ".join(causes)
    unfit = dict.fromkeys(name for problem in problems for name in problem.remedy.get("drop", ()))
    options = {k: v for each in problems for k, v in each.remedy.items() if k in _OF_THE_TEST}
    advice = [f"Leave out {quoted(unfit)}."] if unfit else []
    advice += [f"Set {name}={value!r}." for name, value in options.items()]
    error = InputError(cause, " ".join(advice))
    error.problems = tuple(problems)
    return error


def lacks_memory(failure: object) -> bool:
    """`failure` is an exception, or its message. Each library has its own words for it."""
    return isinstance(failure, MemoryError) or bool(_NO_MEMORY.search(str(failure)))


def listing(items: Iterable[str], most: int = 10, link: str = "and") -> str:
    """The items joined for a message, cut short if there are many."""
    items = list(items)
    rest = f" {link} {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def joined(items: Sequence[str], most: int = 10, link: str = "and") -> str:
    """Such as "a, b and c"."""
    if len(items) > most or len(items) < 2:
        return listing(items, most, link)
    comma = "," if any(f" {link} " in item for item in items) else ""
    return f"{', '.join(items[:-1])}{comma} {link} {items[-1]}"


def quoted(names: Iterable[object]) -> str:
    return listing(repr(str(name)) for name in names)


def with_nearest(unknown: Iterable[str], known: Iterable[str]) -> str:
    """Each unknown name, with the known one that is most like it."""
    folded = {name.casefold(): name for name in known}

    def described(name: str) -> str:
        nearest = difflib.get_close_matches(name.casefold(), folded, 1, 0.4)
        return f"{name!r} (nearest: {folded[nearest[0]]!r})" if nearest else repr(name)

    return listing(map(described, unknown))
