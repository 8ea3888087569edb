"""The size of an effect: of a likely cause, of a trial, and of the exposure that is asked about."""

from .adjusting import Choice, Role, adjustment_sets, observational, roles_of
from .bayes_factors import log_bayes_factor, trial_probabilities
from .by_cause import RegressionsByCause
from .comparison import Comparison, is_matched
from .estimates import (
    ADJUSTMENTS,
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    USERS_DAG,
    Adjustment,
    Details,
    Estimates,
    Overlap,
    Survival,
)
from .estimator import Fitted, estimate
from .figures import (
    Objection,
    Reading,
    change_text,
    figure,
    ratio_text,
    reading_text,
    with_unit,
    withheld,
)
from .flexible import bends, is_moved_by_adjusting
from .levels import coded_values, is_named_as_codes
from .pooling import DISAGREEMENT, effects_given, pooled_effects
from .regression import FEW_DRAWS, Regressions, structure_for
from .sensitivity import NOT_IDENTIFIED, bound, with_sensitivity
from .sizes import Effect, Effects, clearest, like, moved, without_size
from .trial_checks import bears_on_a_trial, imbalance_notes, loss_notes
from .trials import Trial
