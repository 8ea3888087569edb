"""Tries a candidate FCI on simulated tables, and shrinks a disagreement with pcalg."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..files import PathLike, write_atomically
from ..options import FciOptions, check_count
from ..session import simulate
from .differences import CrossCheck, Learner, crosscheck


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A table on which the candidate differs from pcalg, but agrees once any column is dropped."""

    table: pd.DataFrame
    check: CrossCheck

    def save(self, path: PathLike) -> None:
        """Write the table as CSV, with every digit."""
        write_atomically(path, self.table.to_csv(index=False))


@dataclass(frozen=True, eq=False)
class Conformance:
    """The cross-check of each table, and a shrunken disagreement if there was one."""

    checks: tuple[CrossCheck, ...]
    counterexample: Counterexample | None

    @property
    def agreement(self) -> float:
        """The share of tables on which every mark agrees."""
        return sum(check.agrees for check in self.checks) / len(self.checks)

    def __bool__(self) -> bool:
        return self.counterexample is None

    def __str__(self) -> str:
        agreed = sum(check.agrees for check in self.checks)
        text = f"The candidate agrees with pcalg on {agreed} of {len(self.checks)} tables."
        example = self.counterexample
        if example:
            text += f"\nA disagreement on {', '.join(example.table.columns)}:\n{example.check}"
        return text


def conformance(
    candidate: Learner,
    options: FciOptions | None = None,
    *,
    tables: int = 50,
    variables: int = 8,
    density: float = 0.3,
    rows: int = 1000,
    latents: int = 1,
    seed: int = 0,
) -> Conformance:
    """Cross-check `candidate` on `tables` tables from `simulate`; shrink the first to differ."""
    if not callable(candidate):
        raise InputError("the candidate must be a function from a table to a PAG")
    rng = np.random.default_rng(check_count("seed", seed))
    checks, counterexample = [], None
    for table_seed in rng.integers(2**63, size=check_count("tables", tables, 1)).tolist():
        table, _ = simulate(
            variables, density, rows, seed=table_seed, latents=latents, shuffle=True
        )
        checks.append(crosscheck(table, candidate, options))
        if counterexample is None and not checks[-1].agrees:
            counterexample = _shrink(Counterexample(table, checks[-1]), candidate, options)
    return Conformance(tuple(checks), counterexample)


def _shrink(
    example: Counterexample, candidate: Learner, options: FciOptions | None
) -> Counterexample:
    if example.table.shape[1] > 2:
        for column in example.table.columns:
            smaller = example.table.drop(columns=column)
            check = crosscheck(smaller, candidate, options)
            if not check.agrees:
                return _shrink(Counterexample(smaller, check), candidate, options)
    return example
