"""The size of an effect: of a likely cause, of a trial, and of the exposure that is asked about."""

from .adjusting import Choice, by_the_dag, observational
from .bayes_factors import log_bayes_factor, trial_probabilities
from .by_cause import RegressionsByCause
from .comparison import Comparison, Derived, Fits
from .estimates import (
    ADJUSTMENTS,
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    USERS_DAG,
    Adjustment,
    Confounder,
    Details,
    Estimates,
    LeftOut,
    Objection,
    Overlap,
    Reading,
    Survival,
    clearest,
    like,
)
from .estimator import Fitted, estimate, is_moved_by_adjusting
from .figures import change_text, figure, ratio_text, reading_text, with_unit, withheld
from .flexible import indicators
from .hazards import needs_a_ratio
from .learned import adjustment_sets, learned_effects
from .levels import coded_values, is_named_as_codes
from .regression import FEW_DRAWS, MANY_DRAWS, Regressions, structure_for
from .roles import Roles, roles_of
from .sensitivity import NO_VALID_SET, bound, with_sensitivity
from .sizes import DISAGREEMENT, Effect, moved, without_size
from .trial_checks import bears_on_a_trial, imbalance_notes, loss_notes
from .trials import Trial
