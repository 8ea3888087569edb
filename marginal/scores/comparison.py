"""Several analyses of one table, side by side."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from .findings import Findings
from ..ancestry import conflicts

Compared = Sequence[tuple[dict[str, Any], Findings]]  # Each setting, and what it found.


def comparison_table(compared: Compared) -> pd.DataFrame:
    """A row per setting and marginal size: consistency, beside the claims and their validity."""
    tables = []
    for setting, result in compared:
        claims = result.relations.matrix[result.settled == 0]
        invalid, checked = result.invalid_resamples
        before = setting | {
            "edges": len(result.pag.edges),
            "ancestral_claims": int((claims == ANCESTRAL).sum()),
            "non_ancestral_claims": int((claims == NON_ANCESTRAL).sum()),
        }
        after = {
            "untested_sets": sum(fit.skipped_tests for fit in result.fits),
            "valid": result.valid,
            "conflicting_claims": int(conflicts(result.relations).sum()),
            "invalid_share": invalid / checked if checked else float("nan"),
        }
        tables += [before | row | after for row in result.consistency.to_dict("records")]
    return pd.DataFrame(tables)


def comparison_scores(compared: Compared) -> pd.DataFrame:
    """A row per ordered pair and a column of scores per setting, with the highest mean first.

    Pairs that knowledge settles are left out.
    """
    first = compared[0][1]
    causes, effects = first.ranked_pairs
    is_open = first.settled[causes, effects] == 0
    rows = causes[is_open], effects[is_open]
    scores = pd.DataFrame({setting_name(key): result.score[rows] for key, result in compared})
    cause, effect = ([first.pag.nodes[k] for k in numbers] for numbers in rows)
    spread = {"mean": scores.mean(axis=1), "lowest": scores.min(axis=1)}
    table = pd.DataFrame({"cause": cause, "effect": effect, **spread}).join(scores)
    table = table.sort_values("mean", ascending=False, kind="stable")
    elsewhere = table["effect"] != first.outcome
    return pd.concat([table[~elsewhere], table[elsewhere]], ignore_index=True)


def setting_name(setting: dict[str, Any]) -> str:
    """Such as ``mfci 0.05``. A learner has no alpha."""
    variant, alpha = setting["variant"], setting["alpha"]
    return variant if pd.isna(alpha) else f"{variant} {alpha}"
