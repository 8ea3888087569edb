"""The size of an effect: of a likely cause, of a trial, and of the exposure that is asked about."""

from .bayes_factors import trial_probabilities
from .by_cause import RegressionsByCause
from .estimates import (
    ADJUSTMENTS,
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    USERS_DAG,
    Confounder,
    Estimates,
    LeftOut,
    Way,
    clearest,
)
from .learned import adjustment_sets, learned_effects
from .levels import without_code_order
from .question import estimates_for
from .regression import FEW_DRAWS, MANY_DRAWS
from .sizes import DISAGREEMENT, Effect, without_size
from .trial_checks import bears_on_a_trial, imbalance_notes, loss_notes
from .trials import Trial
