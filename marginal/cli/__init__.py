"""The ``marginal`` command."""

import atexit
import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence

from pcalg_bridge import FitError, InputError, SetupError
from pcalg_bridge.common import advice, lacks_memory
from pcalg_bridge.session import environment, start_in_background

from ..notes import IN_FLAGS
from .interrupt import prompt_interrupt
from .parser import build_parser

BAD_INPUT, BROKEN, INTERRUPTED = 2, 3, 128 + signal.SIGINT
_USE_R = ("analyze", "compare", "crosscheck", "demo", "pag")
_COLLECTIONS = (700, 10, 1000)  # With Python's 10 at the end, imports set off many full ones.


# Workers would otherwise import Python files from the working folder.
@environment({"PYTHONSAFEPATH": "1"})
def main(argv: Sequence[str] | None = None) -> int:
    """Exit codes: 0 done, 1 a cross-check differs, 2 bad input, 3 broken set-up or failed fit."""
    atexit.register(gc.freeze)  # Or Python's last collections take half a second.
    if argv is None:  # The process is ours.
        gc.set_threshold(*_COLLECTIONS)
        if _needs_r(sys.argv[1:]):
            start_in_background()
    words = sys.argv[1:] if argv is None else argv
    arguments = build_parser(*words[:1]).parse_args(words)  # pcalg loads while this imports pandas.
    try:
        with prompt_interrupt(INTERRUPTED):
            code = arguments.run(arguments) or 0
            sys.stdout.flush()
            return code
    except (InputError, SetupError, FitError) as error:
        said = f"{error.cause}. {IN_FLAGS[error.advice]}" if error.advice in IN_FLAGS else error
        print(f"error: {said}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else BROKEN
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except Exception as error:  # Python's own exit code, 1, would read as a cross-check's verdict.
        if lacks_memory(error):
            remedy = IN_FLAGS[advice.TO_FIND_MEMORY]
            print(f"error: there is too little memory. {remedy}", file=sys.stderr)
        else:
            traceback.print_exc()
        return BROKEN


def _needs_r(words: Sequence[str]) -> bool:
    """Whether this process will. With these flags other processes may fit, or none does."""
    flags = {word.partition("=")[0] for word in words}
    elsewhere = flags & {"--engine", "--learner", "--learners", "--scheduler", "-h", "--help"}
    return bool(words) and words[0] in _USE_R and not elsewhere
