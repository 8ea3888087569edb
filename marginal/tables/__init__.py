"""From a file to a table."""

from .covariance import read_covariance
from .groups import groups_note
from .missing import codes_note
from .reading import CODE_ORDER, NOTES, SOURCE, read_table
from .repeats import repeats_note
