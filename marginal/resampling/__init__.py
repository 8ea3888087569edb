"""A PAG per resample: draws, methods, fits, the loop that runs them, and its workers."""

from .batches import TO_BOUND_A_FIT, Request, Store, choose, run_fits
from .draws import (
    USUAL_RESAMPLES,
    Draw,
    Scheme,
    check_resamples,
    check_sizes,
    enough_resamples,
    plan,
    plan_by_name,
    schemes,
)
from .design import Design, learner_notes
from .fits import Checks, Done, Fit
from .methods import (
    BOSS_OPTIONS,
    Method,
    Setting,
    changed,
    default_options,
    setting_for,
)
from .progress import Progress
from .provenance import merge, versions
from .workers import Workers
