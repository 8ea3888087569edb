"""Which of FCI's causal claims survive another choice of variables or rows."""

from ._analysis import Analysis, load_result
from ._analyze import analyze
from ._compare import compare
from ._pag import learn_pag
from .ancestry import Relations, relations
from .engine import EngineMismatch
from .resampling import Fit
from .study import Replication, Study, replicate
from .tables import read_table

__all__ = [
    "Analysis",
    "EngineMismatch",
    "Fit",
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
