"""From a file to a table."""

from .cleaning import is_time_name
from .covariance import read_covariance
from .missing import as_typed, likely_codes, name_and_value
from .reading import CODE_ORDER, NOTES, SOURCE, read_table
