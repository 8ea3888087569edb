"""A PAG per resample: what is drawn, one fit, the loop that runs them all, and its workers."""

from .batches import Request, Rounds, Store, choose, run_groups
from .design import Design, learner_notes
from .draws import Draw, Scheme, check_resamples, check_sizes, plan, plan_by_name, schemes
from .failures import check_most_succeeded
from .fits import Done, Fit, sample_for
from .progress import Progress
from .provenance import merge, versions
from .workers import Workers
