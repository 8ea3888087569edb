"""Whether a ranking finds the time order of real tables, for docs/internals/rankings.md.

Usage: ./run python benchmarks/real_tables.py FOLDER

FOLDER holds tables of github.com/cmu-phil/example-causal-datasets, and their tiers in
FOLDER/knowledge. No learner is given the tiers. Of each dependent pair of columns in different
tiers, the earlier should score higher as a cause of the later than the reverse. A tie counts half.
A pair is dependent if its correlation (canonical, for categories) exceeds 4 / sqrt(rows). Each
learner has the defaults of `analyze`, with 400 resamples.

A table's own interval treats its pairs as independent, and so is too narrow. That of all pairs
redraws whole tables.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import print_table
from scipy import stats
from scoring import LEARNERS, design_for, scores, with_margin

from marginal.tables import read_covariance, read_table
from pcalg_bridge import read_knowledge

# The name of each file of tiers, its table, and how to read that.
TABLES: dict[str, tuple[str, dict[str, Any]]] = {
    "abalone": ("abalone.mixed.maximum.3", {}),
    "airfoil-self-noise": ("airfoil-self-noise.continuous", {}),
    "algerian-forest-fires": ("algerian-forest-fires.mixed.maximum.2", {"drop": ["year"]}),
    "auto-mpg": ("auto-mpg.data.mixed.max.3.categories", {"categorical": ["origin"]}),
    "cites": ("cites.cov", {}),
    "pima-diabetes": ("pima-diabetes.mixed.maximum.2", {}),
    # This indicator and two others sum to 1.
    "sachs.tiers": (
        "sachs.2005.continuous.discrete.experimental.mixed.maximum.2",
        {"drop": ["b2camp"]},
    ),
    "student-performance": ("student-performance.data.mixed.maximum.3", {}),
    "wine.quality": ("winequality-red.continuous", {}),
}
# Where the tiers spell a column otherwise than its table does.
COLUMNS = {"ShkW": "Shucked", "ShlW": "Shell", "VisW": "Viscera", "WhW": "Whole", "Month": "month"}
RESAMPLES = 400


def wins(folder: Path, name: str) -> dict[str, float]:
    """The number of pairs, and in how many of them each learner puts the earlier column ahead."""
    path, reading = folder / f"{TABLES[name][0]}.txt", TABLES[name][1]
    covariance = read_covariance(path)
    table, n = (read_table(path, **reading), None) if covariance is None else covariance[:2]
    tiers = read_knowledge(folder / "knowledge" / f"{name}.knowledge.txt").tiers
    places = {COLUMNS.get(each, each): k for k, tier in enumerate(tiers) for each in tier}
    assert set(places) <= {*table.columns, *reading.get("drop", ())}
    tier = np.array([places.get(column, np.nan) for column in table.columns])
    found: dict[str, float] = {}
    for label, learner in LEARNERS.items():
        design = design_for(table, learner, RESAMPLES, 0, n)
        checked, score = design.table, np.nan_to_num(scores(design))
        pairs = (tier[:, None] < tier) & (checked.association() > 4 / np.sqrt(checked.rows))
        found |= {"Pairs": pairs.sum(), label: (np.sign(score - score.T)[pairs] + 1).sum() / 2}
    return found


def share(won: float, pairs: int) -> str:
    """With Wilson's interval, as if the pairs were independent."""
    z = stats.norm.ppf(0.975)
    middle, half = won + z**2 / 2, z * np.sqrt(won * (pairs - won) / pairs + z**2 / 4)
    low, high = 100 * np.array([middle - half, middle + half]) / (pairs + z**2)
    return f"{won / pairs:.0%} ({abs(low):.0f} to {high:.0f})"


def pooled(won: pd.Series, pairs: pd.Series) -> str:
    """Pairs of one table go together, so the interval comes from redrawing whole tables."""
    drawn = np.random.default_rng(0).integers(len(won), size=(10_000, len(won)))
    shares = won.to_numpy()[drawn].sum(axis=1) / pairs.to_numpy()[drawn].sum(axis=1)
    low, high = 100 * np.quantile(shares, [0.025, 0.975])
    return f"{won.sum() / pairs.sum():.0%} ({low:.0f} to {high:.0f})"


def main(folder: Path) -> None:
    found = pd.DataFrame([wins(folder, name) for name in TABLES], index=list(TABLES))
    pairs = found["Pairs"]
    table = {
        "Table": [*TABLES, "All pairs", "Mean of the tables"],
        "Pairs": [*pairs, pairs.sum(), ""],
    }
    for label in LEARNERS:
        overall = [pooled(found[label], pairs), with_margin(found[label] / pairs, ".0%")]
        table[label] = [*map(share, found[label], pairs), *overall]
    print_table(pd.DataFrame(table))
    print("boss ahead by", with_margin((found["boss"] - found["mFCI"]) / pairs, ".0%"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
