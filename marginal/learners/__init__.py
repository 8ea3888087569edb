"""What turns a sample into a PAG: FCI, pcalg's other learners, a score search, or a function.

To add a learner, subclass `Learner` in a new file here, and list it in `NAMED`.
"""

from typing import Any

from pcalg_bridge import InputError
from pcalg_bridge.common import quoted

from .base import Checks, Fitted, Learner, Setup
from .boss import Boss
from .fci import TO_BOUND_A_FIT, Fci
from .function import UsersFunction
from .pcalg import FciPlus, Pc, Rfci
from .settings import Settings

# Those that ``--learner`` and ``learner=`` can name, in place of FCI.
NAMED: dict[str, type[Learner]] = {each.name: each for each in (Boss, Rfci, FciPlus, Pc)}


def learner_for(choice: Any) -> type[Learner]:
    """The class that a user's ``learner`` argument asks for. None is FCI."""
    if choice is None:
        return Fci
    if callable(choice):
        return UsersFunction
    if isinstance(choice, str) and choice in NAMED:
        return NAMED[choice]
    raise InputError(
        f"a learner must be a function from a table to a graph, or {quoted(NAMED)}, not {choice!r}"
    )


def learner_of(settings: Settings) -> type[Learner]:
    """The class that made a finished run."""
    if settings.options is not None:
        return Fci
    return NAMED.get(settings.learner or settings.engine, UsersFunction)
