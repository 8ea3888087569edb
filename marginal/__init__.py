"""Which of FCI's causal claims survive another choice of variables or rows."""

from importlib import import_module, metadata
from types import ModuleType

from pcalg_bridge import FciOptions, InputError, Knowledge

from ._analysis import Analysis, load_result
from ._analyze import analyze
from ._compare import compare
from ._pag import learn_pag
from .ancestry import Relations, relations
from .engine import EngineMismatch
from .resampling import Fit
from .study import Replication, Study, replicate
from .tables import read_table

__version__ = metadata.version("pcalg-bridge")
__all__ = [
    "Analysis",
    "EngineMismatch",
    "FciOptions",
    "Fit",
    "InputError",
    "Knowledge",
    "Relations",
    "Replication",
    "Study",
    "analyze",
    "compare",
    "learn_pag",
    "load_result",
    "read_table",
    "relations",
    "replicate",
]


def __getattr__(name: str) -> ModuleType:
    """`plots` loads matplotlib, so it waits until it is asked for."""
    if name != "plots":
        raise AttributeError(f"module 'marginal' has no attribute {name!r}")
    return import_module("marginal.plots")
