"""R's pcalg from Python: FCI, PAGs, graph files, and cross-checks of other implementations."""

from typing import TYPE_CHECKING

from .common import FciOptions, FitError, FitTimeout, InputError, RError, SetupError, on_first_use

if TYPE_CHECKING:
    from .comparison import (
        Conformance,
        Counterexample,
        CrossCheck,
        ExtraEdge,
        assert_agrees,
        causal_learn_fci,
        conformance,
        crosscheck,
    )
    from .graphs import (
        PAG,
        Cycle,
        Edge,
        Knowledge,
        Mark,
        from_causal_learn,
        read_dag,
        read_knowledge,
        read_pag,
        to_causal_learn,
        write_pag,
    )
    from .session import fci, oracle_pag, pag2anc, simulate


__all__ = [
    "PAG",
    "Conformance",
    "Counterexample",
    "CrossCheck",
    "Cycle",
    "Edge",
    "ExtraEdge",
    "FciOptions",
    "FitError",
    "FitTimeout",
    "InputError",
    "Knowledge",
    "Mark",
    "RError",
    "SetupError",
    "assert_agrees",
    "causal_learn_fci",
    "conformance",
    "crosscheck",
    "fci",
    "from_causal_learn",
    "oracle_pag",
    "pag2anc",
    "read_dag",
    "read_knowledge",
    "read_pag",
    "simulate",
    "to_causal_learn",
    "write_pag",
]
__getattr__ = on_first_use(__name__, ".graphs", ".session", ".comparison")
__dir__ = __all__.copy
