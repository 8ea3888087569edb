"""Several runs on one table, side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..ancestry import ANCESTRAL, NON_ANCESTRAL, conflicts
from .ranking import ranked_pairs
from .run import Run

Compared = Sequence[tuple[dict[str, Any], Run]]  # Each setting's label, and its run.


def comparison_table(compared: Compared) -> pd.DataFrame:
    """A row per setting and marginal size: consistency, beside the claims and their validity."""
    rows = []
    for label, run in compared:
        claims = run.relations.matrix[run.settled == 0]
        invalid, checked = run.invalid_resamples
        before = label | {
            "edges": len(run.pag.edges),
            "ancestral_claims": int((claims == ANCESTRAL).sum()),
            "non_ancestral_claims": int((claims == NON_ANCESTRAL).sum()),
        }
        after = {
            "untested_sets": sum(fit.skipped_tests for fit in run.fits),
            "valid": run.valid,
            "conflicting_claims": int(conflicts(run.relations).sum()),
            "invalid_share": invalid / checked if checked else math.nan,
        }
        rows += [before | row | after for row in run.consistency.to_dict("records")]
    return pd.DataFrame(rows)


def comparison_scores(compared: Compared, abs_correlation: np.ndarray) -> pd.DataFrame:
    """A row per ordered pair and a column of scores per setting, with the highest mean first.

    Pairs that knowledge settles are left out.
    """
    first = compared[0][1]
    causes, effects = ranked_pairs(first, abs_correlation)
    is_open = first.settled[causes, effects] == 0
    causes, effects = causes[is_open], effects[is_open]
    scores = pd.DataFrame({_name(label): run.score[causes, effects] for label, run in compared})
    names = np.array(first.nodes, object)
    table = pd.DataFrame(
        {
            "cause": names[causes],
            "effect": names[effects],
            "mean": scores.mean(axis=1),
            "lowest": scores.min(axis=1),
        }
    )
    return table.join(scores).sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def _name(label: dict[str, Any]) -> str:
    """Such as ``mfci 0.05``. A learner has no alpha."""
    variant, alpha = label["variant"], label["alpha"]
    return variant if pd.isna(alpha) else f"{variant} {alpha}"
