"""From a file to a table."""

from .covariance import read_covariance
from .ids import FEWEST_GROUPS, case_numbers, groups_in, is_named_as_an_id, is_time_name, is_whole
from .missing import as_typed, likely_codes, name_and_value
from .reading import CODE_ORDER, NOTES, SOURCE, read_table
