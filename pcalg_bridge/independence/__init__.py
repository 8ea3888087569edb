"""The independence tests: one class each, with its checks of a table and its statistic.

To add one, subclass `CheckedTable` in a new file, and name it in ``choice.CLASSES`` and
``options.TESTS``. Its `sample_of` returns a `Sample`, which names the R function that pcalg calls.
"""

from .association import block_whitening
from .choice import checked_table, pick_test
from .columns import holds_dates, indicators, is_category
from .correlation import rescaled
from .dependence import forward_selection
from .g_squared import ROWS_PER_DEGREE, Counts, untested_note
from .gaps import Gaps
from .gaussian import Correlations, GivenCorrelations, check_rows, places_of
from .levels import Tested, without_short_panel_bias
from .mixed import Indicators
from .structure import INDEPENDENT, LEAST_CLUSTERS_TO_REDRAW, RowStructure
from .summaries import summary_problems, summary_rows
from .table import (
    MIN_ROWS,
    CheckedTable,
    Rows,
    Sample,
    as_frame,
    check_size,
    counts_by_column,
)
