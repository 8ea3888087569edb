"""From a table as it was collected to the rows that are analysed: clusters, time and lags."""

from .arranged import Arranged
from .arranging import arrange, column_named, left_out
from .history import with_history
from .knowledge import lagged_name
from .stationarity import alike_at_all_times
from .times import steps_of
