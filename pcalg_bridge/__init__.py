"""R's pcalg from Python: FCI, PAGs, graph files, and cross-checks of other implementations."""

from ._causal_learn import causal_learn_fci
from ._conformance import Conformance, Counterexample, conformance
from ._crosscheck import CrossCheck, ExtraEdge, assert_agrees, crosscheck
from ._dag import read_dag
from ._errors import FitError, FitTimeout, InputError, RError, SetupError
from ._fci import fci
from ._formats import read_pag, write_pag
from ._formats.matrix import from_causal_learn, to_causal_learn
from ._options import FciOptions
from ._oracle import oracle_pag, pag2anc
from ._pag import PAG, Cycle, Edge, Mark
from ._simulate import simulate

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
    "read_pag",
    "simulate",
    "to_causal_learn",
    "write_pag",
]
