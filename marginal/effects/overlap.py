"""Whether exposed rows have others like them to be compared with.

Where the adjusted columns nearly decide the exposure, a regression still gives an estimate, but it
comes from extending a straight line into rows that do not exist.
"""

import warnings

import numpy as np

from pcalg_bridge.notes import Note

from .regression import Regressions
from .sizes import Given

_LONG_ODDS = 20  # A row's odds of exposure are this many times the table's, or as many less.
_MANY_ROWS = 0.2
_MOSTLY_DECIDED = 0.9  # Of the variance of an exposure that is a number.
_ROWS_EXAMINED = 20_000


def overlap_notes(
    regressions: Regressions, exposure: int, adjusted: Given, own_past: Given
) -> list[Note]:
    """A series is compared where it changes, so what its `own_past` decides does not count."""
    given = tuple(column for column in adjusted if column not in own_past)
    if not given:
        return []
    x = regressions.variables[exposure]
    if x.reference is None:
        share = regressions.explained(exposure, given, own_past)
        is_poor = share >= _MOSTLY_DECIDED
        found = f"The adjusted columns explain {share:.0%} of the variance of {x.name!r}"
    else:
        share = max(_share_with_long_odds(regressions, exposure, term, given) for term in x.terms)
        is_poor = share >= _MANY_ROWS
        found = f"In {share:.0%} of the rows, the adjusted columns nearly decide {x.name!r}"
    if not is_poor:
        return []
    strongest = max(given, key=lambda column: regressions.explained(exposure, [column], own_past))
    column = regressions.variables[strongest].name
    return [
        Note(
            "poor overlap",
            f"Poor overlap. {found}, above all {column!r}. Few rows are alike in all but the "
            "exposure, so the estimate rests on straight lines through rows that do not exist. "
            f"Keep the range of {column!r} in which the exposure varies.",
            f"Poor overlap: {column} nearly decides {x.name}, so the estimate is an extrapolation.",
            columns=[x.name, column],
        )
    ]


def _share_with_long_odds(
    regressions: Regressions, exposure: int, term: int, given: Given
) -> float:
    """Among the rows of one level and of the reference, by a logistic propensity score."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    terms = regressions.terms
    is_exposed = terms.recorded[:, term] == 1
    is_reference = terms.recorded[:, terms.of([exposure])].sum(axis=1) == 0
    rows = np.flatnonzero(is_exposed | is_reference)
    rows = rows[:: 1 + len(rows) // _ROWS_EXAMINED]
    exposed, others = is_exposed[rows], np.nan_to_num(terms.standard[rows][:, terms.of(given)])
    if exposed.all() or not exposed.any():
        return 0
    # Balanced classes make the score the log of a row's odds over the table's.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LogisticRegression(C=0.3, class_weight="balanced").fit(others, exposed)
    return float((np.abs(model.decision_function(others)) > np.log(_LONG_ODDS)).mean())
