"""Other implementations of FCI, checked against pcalg."""

from .causal_learn import causal_learn_fci
from .differences import (
    CrossCheck,
    ExtraEdge,
    assert_agrees,
    check_against_pcalg,
    crosscheck,
    in_order,
)
from .trials import Conformance, Counterexample, conformance
