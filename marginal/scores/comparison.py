"""Several runs side by side, on one table or pooled over many.

Each share is a sum over units, and its interval comes from a bootstrap over them. With several
tables, a unit is a table. With one, it is a marginal for consistency, and a variable with all that
it may cause for accuracy. Pairs that knowledge settles count nowhere.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..ancestry import ANCESTRAL, NON_ANCESTRAL, conflicts
from .consistency import COUNTS, with_ratios
from .pooling import Scored, limits, pool, pooled_auc, unit_weights
from .ranking import ranked_pairs
from .run import Run
from .tallies import ratio

Label = dict[str, Any]  # A setting's variant, alpha and engine.
_MOST_UNITS = 1000
_MEANS = ["edges", "ancestral_claims", "non_ancestral_claims", "conflicting_claims"]
_MEANS += ["size", "invalid_share", "seconds"]


class Measured(NamedTuple):
    """One setting at one marginal size."""

    row: dict[str, Any]
    shares: dict[str, np.ndarray]  # Each has a row (part, whole) for each unit.
    rankings: dict[str, list[Scored]]


def measure(
    label: Label, run: Run, truth: np.ndarray | None = None, covers: np.ndarray | None = None
) -> list[Measured]:
    """One for each marginal size. `covers` says of which variables the `truth` can speak."""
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
    measured = []
    for row in run.consistency.to_dict("records"):
        shares, rankings = ({}, {}) if truth is None else _accuracy(run, row["size"], truth, covers)
        shares = _agreement(run, row["size"]) | shares
        measured.append(Measured(before | row | after, shares, rankings))
    return measured


def over_tables(tables: Sequence[list[Measured]]) -> list[Measured]:
    """One setting's measures on several tables, pooled: the largest marginals, then the next.

    A table that is too narrow for as many sizes as the others gives its smallest again.
    """
    return [
        _as_units([sizes[min(k, len(sizes) - 1)] for sizes in tables])
        for k in range(max(map(len, tables)))
    ]


def comparison_table(measured: Iterable[Measured]) -> pd.DataFrame:
    """A row for each, with its shares and their 95% limits."""
    rows = []
    for row, shares, rankings in measured:
        found = {}
        for name, counts in shares.items():
            part, whole = (unit_weights(len(counts), [0]) @ counts).T
            found[name] = ratio(part, whole), len(counts), whole[0]
        for name, scored in rankings.items():
            estimate = pooled_auc(scored, unit_weights(len(scored), [0]))
            found[name] = estimate, len(scored), pool(scored)[0].sum()
        for name, (estimate, units, cases) in found.items():
            low, high = limits(estimate, units, cases)
            row = row | {name: estimate[0], f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return with_ratios(pd.DataFrame(rows))


def _agreement(run: Run, size: int) -> dict[str, np.ndarray]:
    """How many of each marginal's claims the full graph shares."""
    verdicts = run.marginals.verdicts[run.marginals.sizes == size]
    units = int(np.clip(len(verdicts), 1, _MOST_UNITS))  # Any more are taken in groups.
    shares = {}
    for name, verdict in {"p_ratio": ANCESTRAL, "n_ratio": NON_ANCESTRAL}.items():
        claimed = (verdicts == verdict) & (run.settled == 0)
        agreed = claimed & (run.relations.matrix == verdict)
        counts = np.column_stack([agreed.sum(axis=(1, 2)), claimed.sum(axis=(1, 2))])
        shares[name] = np.array([group.sum(axis=0) for group in np.array_split(counts, units)])
    return shares


def _accuracy(
    run: Run, size: int, truth: np.ndarray, covers: np.ndarray | None
) -> tuple[dict[str, np.ndarray], dict[str, list[Scored]]]:
    """The full graph's claims of a cause, and the paper's two rankings, against the truth."""
    counted = (run.settled == 0) & ~np.eye(len(truth), dtype=bool)
    causes = np.arange(len(truth)) if covers is None else np.flatnonzero(covers)
    if covers is not None:
        counted &= np.outer(covers, covers)
    claimed, true = (run.relations.matrix == ANCESTRAL) & counted, truth & counted
    shares = {
        name: np.column_stack([(claimed & true).sum(axis=1), whole.sum(axis=1)])[causes]
        for name, whole in {"precision": claimed, "recall": true}.items()
    }
    # A learner that is ranked by bootstrap samples has more of them, which would be unfair here.
    samples = run.of_kind("bootstrap")[: run.settings.resamples]
    scores = {"marginal_auc": run.tallies[f"marginal_{size}"].frequency}
    if samples:
        redrawn = replace(run, fits=(run.fits[0], *samples))
        scores["bootstrap_auc"] = redrawn.tallies["bootstrap"].frequency
    rankings = {
        name: [(truth[i, counted[i]], np.nan_to_num(matrix[i, counted[i]])) for i in causes]
        for name, matrix in scores.items()
    }
    return shares, rankings


def _as_units(tables: Sequence[Measured]) -> Measured:
    """Counts of fits and of the marginals' claims add up. The rest are means of the tables."""
    first, rows = tables[0], pd.DataFrame([each.row for each in tables])
    row = first.row | rows.filter(_MEANS).mean().to_dict()
    row |= rows[[*COUNTS, "untested_sets"]].sum().to_dict()
    row |= {"valid": bool(rows["valid"].all()), "tables": len(tables)}
    return Measured(
        row,
        {name: np.array([t.shares[name].sum(axis=0) for t in tables]) for name in first.shares},
        {name: [pool(t.rankings[name]) for t in tables] for name in first.rankings},
    )


def comparison_scores(
    compared: Sequence[tuple[Label, Run]], abs_correlation: np.ndarray
) -> pd.DataFrame:
    """A row per ordered pair and a column of scores per setting, with the highest mean first.

    Pairs that knowledge settles are left out.
    """
    first = compared[0][1]
    causes, effects = ranked_pairs(first, abs_correlation)
    is_open = first.settled[causes, effects] == 0
    causes, effects = causes[is_open], effects[is_open]
    scores = pd.DataFrame(
        {setting_name(label): run.score[causes, effects] for label, run in compared}
    )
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


def setting_name(label: Mapping[Any, Any]) -> str:
    """Such as ``mfci 0.05``. Some learners have no alpha."""
    variant, alpha = label["variant"], label["alpha"]
    return variant if pd.isna(alpha) else f"{variant} {alpha}"
