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

__all__ = [
    "BOSS_OPTIONS",
    "TO_BOUND_A_FIT",
    "USUAL_RESAMPLES",
    "Checks",
    "Done",
    "Draw",
    "Fit",
    "Method",
    "Progress",
    "Request",
    "Scheme",
    "Setting",
    "Store",
    "Workers",
    "changed",
    "check_resamples",
    "check_sizes",
    "choose",
    "default_options",
    "enough_resamples",
    "merge",
    "plan",
    "plan_by_name",
    "run_fits",
    "schemes",
    "setting_for",
    "versions",
]
