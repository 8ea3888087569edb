"""From the runs to what a researcher asks: how likely each claim is, which way, and how much."""

from .answers import Answers, answers_for
from .effects import DISAGREEMENT, Effect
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
from .evidence import backed_by_fci, linked, missed_links
from .lags import columns_of, is_claim, lags_of, present_of
from .question import DagAdvice, checked_exposure
from .runs import Runs
from .scope import OutOfScope, check_model_applies, second_design
from .survival import survival_of
from .trial_checks import bears_on_a_trial
from .truth import fails_the_truth, likely_in_truth
from .verdicts import (
    LIKELY,
    OPEN,
    POSSIBLE,
    VERDICTS,
    assumes_no_confounder,
    verdicts,
    weakest_link,
)
