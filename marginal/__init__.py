"""Which of FCI's causal claims survive another choice of variables or rows."""

from ._analysis import Analysis
from ._analyze import analyze
from ._compare import compare
from ._fits import Fit
from ._learn import EngineMismatch, learn_pag
from ._relations import Relations, relations
from ._storage import load_result
from ._study import Replication, replicate
from ._study.settings import Study
from ._tables import read_table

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
