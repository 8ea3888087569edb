"""Signs of hidden factors, and the table as ranks, in which detectors look."""

from .factors import factors_note, factors_note_of_matrix
from .ranks import Ranks, correlations, orthonormal, ranks_of, residuals, standard
