"""From a file to a table, and warnings about its data."""

from .covariance import read_covariance
from .diagnostics import diagnose
from .reading import NOTES, SOURCE, read_table
