"""From the runs, the probabilities and the sizes to a verdict on each claim."""

from .answers import Answers, Groundwork, answers_for
from .recurrence import recurrence_of
from .sizing import regressions_for
from .verdicts import (
    LEANING,
    LIKELY,
    MOSTLY,
    OPEN,
    POSSIBLE,
    VERDICTS,
    assumes_no_confounder,
    fails_the_truth,
    likely_in_truth,
    linked,
    missed_links,
    verdicts,
)
