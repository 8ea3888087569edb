"""From one learner's fits to its scores: tallies, consistency, edges, order and accuracy."""

from .accuracy import BASELINE, METRICS, Accuracy, evaluate, pairs, roc
from .comparison import (
    Measured,
    comparison_scores,
    comparison_table,
    measure,
    over_tables,
    setting_name,
)
from .consistency import COUNTS, ROWS, confusion, with_ratios
from .edges import EDGE_KINDS
from .pooling import Scored, pool, pooled_auc, unit_weights
from .ranking import HEADLINE, places_by_name, ranked_pairs
from .run import STABLE, Run
from .tallies import KINDS, Tally, decides, ratio, read_only, tally_by_scheme
