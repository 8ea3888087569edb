"""What the detectors and the sizes share: least squares, ranks, and signs of hidden factors."""

from .factors import factor_items, factors_note
from .least_squares import (
    COLLINEAR,
    centred,
    evenly,
    inverse,
    residuals,
    side_by_side,
    span,
    squares,
    whitening,
    without,
)
from .ranks import Cells, Ranks, correlations, floats, least_z, ranked, standard, weakest_link
