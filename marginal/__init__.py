"""Which of FCI's causal claims survive another choice of variables or rows."""

from typing import TYPE_CHECKING

from pcalg_bridge.common import on_first_use

if TYPE_CHECKING:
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


__version__ = "0.5.0"  # Reading it from the package's metadata would delay every start.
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
__getattr__ = on_first_use(
    __name__,
    *("pcalg_bridge", ".tables", ".ancestry", ".engine", ".resampling"),
    *("._pag", "._analysis", "._analyze", "._compare", ".study"),
)
__dir__ = __all__.copy
