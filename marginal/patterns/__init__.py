"""Signs of hidden factors, and the table as ranks, in which detectors look."""

from .factors import factor_items, factors_note
from .ranks import Ranks, correlations, orthonormal, ranks_of, residuals, some_rows, standard
