"""How the probabilities of many claims compare with their truth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from observing import Case

from marginal.claims import LIKELY
from marginal.probability.familiarity import beyond_limits
from marginal.probability.features import features
from marginal.probability.model import Model, reconciled

BANDS = [0, 0.2, 0.4, 0.6, LIKELY, 1]
_LEAST_IN_A_BAND = 30  # Claims. With fewer, chance alone would pass any limit.
_TABLES_AT_ONCE = 200


def claims_of(cases: Sequence[Case], model: Model) -> pd.DataFrame:
    """A row for each pair that the model judges. Its `table` is a place in `cases`."""
    parts = []
    for place, (case, alone) in enumerate(zip(cases, _each_alone(cases, model), strict=True)):
        unfamiliar = beyond_limits(case.traits, model.limits).any(axis=1).to_numpy()
        probability = reconciled(alone, case.seen.ruled_out, unfamiliar)
        columns = {"probability": probability, "true": case.truth}
        if case.backed is not None:
            columns["backed"] = case.backed
        part = pd.DataFrame({name: matrix[case.counted] for name, matrix in columns.items()})
        parts.append(part.assign(table=place, kind=case.kind))
    return pd.concat(parts, ignore_index=True)


def _each_alone(cases: Sequence[Case], model: Model) -> list[np.ndarray]:
    """The trees take far less time on many tables' pairs together."""
    found = []
    for start in range(0, len(cases), _TABLES_AT_ONCE):
        batch = cases[start : start + _TABLES_AT_ONCE]
        each = [features(case.seen) for case in batch]
        inputs = {name: np.concatenate([own[name].ravel() for own in each]) for name in each[0]}
        ends = np.cumsum([case.truth.size for case in batch])
        parts = np.split(model.each_alone(inputs), ends[:-1])
        found += [part.reshape(case.truth.shape) for part, case in zip(parts, batch, strict=True)]
    return found


def bands(claims: pd.DataFrame, limits: Sequence[float] = BANDS) -> pd.DataFrame:
    band = pd.cut(claims["probability"], limits, include_lowest=True)
    found = claims.groupby(band, observed=True).agg(
        said=("probability", "mean"), true=("true", "mean"), claims=("true", "size")
    )
    return found[found["claims"] >= _LEAST_IN_A_BAND]


def right_and_found(claimed: pd.Series, true: pd.Series) -> dict[str, str]:
    right = (claimed & true).sum()
    return {
        "Claims": f"{claimed.sum():,}",
        "True": f"{right / claimed.sum():.0%}" if claimed.any() else "-",
        "Found": f"{right / true.sum():.0%}" if true.any() else "-",
    }


def measures(claims: pd.DataFrame) -> dict[str, str]:
    likely, tables = claims["probability"] >= LIKELY, claims["table"].nunique()
    found = bands(claims)
    gaps = found["true"] - found["said"]
    return {
        "Tables": f"{tables:,}",
        **right_and_found(likely, claims["true"]),
        "False, a table": f"{(likely & ~claims['true']).sum() / tables:.2f}",
        "Worst band": f"{gaps.iloc[gaps.abs().argmax()]:+.2f}",
    }
