"""From the runs, the probabilities and the sizes to a verdict on each claim."""

from .answers import Answers, answers_for
from .evidence import MOSTLY, linked, missed_links
from .recurrence import recurrence_of
from .truth import fails_the_truth, likely_in_truth
from .verdicts import (
    LEANING,
    LIKELY,
    OPEN,
    POSSIBLE,
    VERDICTS,
    assumes_no_confounder,
    verdicts,
    weakest_link,
)
