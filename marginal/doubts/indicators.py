"""Columns of 0 and 1 that exclude each other, as the levels of one category do."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from .doubt import Doubt

_CHANCE = 0.01  # That any two independent columns of a table are never 1 together.


def exclusive_pairs(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[tuple[str, str]]:
    """Two columns of `keep` may be a trial's arms, which are meant to exclude each other."""
    names = [str(name) for name, column in frame.items() if set(column.dropna().unique()) == {0, 1}]
    if len(names) < 2:
        return []
    values = frame[names].astype(float).to_numpy()
    is_one, is_held = 1.0 * (values == 1), 1.0 * ~np.isnan(values)
    ones = is_one.T @ is_held  # Of each column, in the rows that hold the other.
    expected = ones * ones.T / np.maximum(is_held.T @ is_held, 1)
    least = math.log(math.comb(len(names), 2) / _CHANCE)  # By the Poisson distribution.
    excludes = np.triu((is_one.T @ is_one == 0) & (expected > least))
    pairs = [(names[a], names[b]) for a, b in np.argwhere(excludes)]
    return [pair for pair in pairs if not set(pair) <= set(keep)]


def exclusive_doubts(pairs: list[tuple[str, str]]) -> list[Doubt]:
    """Of the claims between such columns."""

    def reach(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
        return [cause, effect] if (cause, effect) in pairs or (effect, cause) in pairs else []

    facts = {name: name for pair in pairs for name in pair}
    meaning = " exclude each other, as levels of one category do"
    return [Doubt(facts, meaning, reach, "If they are, make them one column")] if pairs else []
