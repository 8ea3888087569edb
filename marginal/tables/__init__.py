"""From a file to a table."""

from .cleaning import is_time_name
from .covariance import read_covariance
from .missing import codes_note
from .reading import CODE_ORDER, NOTES, SOURCE, read_table
