"""From fits to findings: tallies, consistency, rankings, edges, validity and accuracy."""

from .accuracy import METRICS, evaluate, pairs, roc
from .comparison import comparison_scores, comparison_table, setting_name
from .consistency import COUNTS, ROWS, confusion, with_ratios
from .edges import EDGE_KINDS
from .findings import Findings
from .ranking import BASELINE, BEST, HEADLINE, STABLE
from .tallies import KINDS, Tally, ratio, tally_by_scheme
