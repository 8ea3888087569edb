"""Tries a candidate FCI on simulated tables, and shrinks a disagreement with pcalg."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..common import FciOptions, InputError, PathLike, check_count, write_atomically
from ..session import simulate
from .differences import CrossCheck, Learner, crosscheck


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A table on which the candidate differs from pcalg, but agrees once any column is dropped.

    Attributes
    ----------
    table : DataFrame
    check : CrossCheck
        The differences on that table.

    Examples
    --------
    >>> from pcalg_bridge import PAG, conformance
    >>> def no_edges(table):
    ...     return PAG.from_edges([], table.columns)
    >>> example = conformance(no_edges, tables=1).counterexample
    >>> example.table.shape, len(example.check.missing_edges)
    ((1000, 2), 1)
    """

    table: pd.DataFrame
    check: CrossCheck

    def save(self, path: PathLike) -> None:
        """Write the table as CSV, with every digit."""
        write_atomically(path, self.table.to_csv(index=False))


@dataclass(frozen=True, eq=False)
class Conformance:
    """How a candidate fared on simulated tables. It is true if it agreed with pcalg on all.

    Attributes
    ----------
    checks : tuple of CrossCheck
        One for each table.
    counterexample : Counterexample or None
        The first disagreement, shrunk to few columns.

    Examples
    --------
    >>> from pcalg_bridge import PAG, conformance
    >>> def no_edges(table):
    ...     return PAG.from_edges([], table.columns)
    >>> result = conformance(no_edges, tables=2)
    >>> bool(result), result.agreement
    (False, 0.0)
    """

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
    """Cross-check another implementation of FCI on simulated tables.

    Parameters
    ----------
    candidate : callable
        A function from a DataFrame to a PAG.
    options : FciOptions, optional
        For pcalg; stock by default.
    tables : int, default 50
        How many tables to try.
    variables, density, rows, latents, seed
        As for `simulate`.

    Returns
    -------
    Conformance

    Examples
    --------
    >>> from pcalg_bridge import conformance, fci
    >>> print(conformance(fci, tables=2, variables=5))
    The candidate agrees with pcalg on 2 of 2 tables.
    """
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
