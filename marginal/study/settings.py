"""The settings of the paper's study."""

from dataclasses import dataclass, fields
from typing import Any

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.common import check_between, check_choice, check_count, distinct
from pcalg_bridge.independence import check_rows, check_size

from ..ancestry import RULES
from ..engine import ENGINES
from ..resampling import Scheme, check_resamples, check_sizes, schemes

READINGS = {
    "frequency": ("share", "count"),
    "pooling": ("pooled", "mean"),
    "pairs": ("all", "claimed"),
}
_SWITCHES = ("signed_weights", "shuffle_columns", "shuffle_marginals", "joint")
_MOST_GRAPHS = 10_000  # The intervals of an AUC compare every DAG with every other.
_MOST_CELLS = 1_000_000_000  # Of all DAGs' tallies, which are in memory together.
_MOST_LATENTS, _MOST_VERIFIED = 1000, 1_000_000


@dataclass(frozen=True, kw_only=True)
class Study:
    """What `replicate` runs. The defaults are the paper's (docs/internals/replication.md).

    Parameters
    ----------
    variables, rows : int
        The size of each simulated table.
    densities : sequence of float
        The probabilities of an edge at which DAGs are drawn.
    graphs : int
        The number of DAGs at each density.
    signed_weights : bool
        Give edge weights random signs, where the paper's are all positive.
    latents : int
        The number of hidden confounders in each DAG.
    shuffle_columns, shuffle_marginals : bool
        Put each table's columns in random, not causal, order; give each marginal its own order.
    variants : sequence of str
        The kinds of FCI. All see the same tables and resamples.
    alpha, prevent_cycles, ties, pdsep_colliders, max_set_size, max_pdsep_size
        As in `FciOptions`.
    selection_bias, time_limit
        As in `FciOptions`.
    rule : {"paper", "extended"}
        As in `relations`.
    marginal_sizes : sequence of int, optional
        Numbers of columns to keep; by default 90% and 75% of them.
    resamples : int
        The number of marginals of each size, and of bootstrap samples.
    joint : bool
        Also resample rows and columns together.
    frequency : {"share", "count"}
        Rank a pair by the share, or by the number, of fits that claim it.
    pooling : {"pooled", "mean"}
        One AUC over all DAGs' pairs, or the mean of each DAG's.
    pairs : {"all", "claimed"}
        Rank all pairs by frequency, or only those that some fit claims.
    seed : int
        The same seed gives the same result, whatever the number of workers.
    engine, verify, verify_time_limit
        As in `analyze`.

    Examples
    --------
    >>> from marginal import Study
    >>> Study().marginal_sizes
    (18, 15)
    >>> Study(variables=12, latents=2).marginal_sizes
    (11, 9)
    """

    variables: int = 20
    densities: tuple[float, ...] = (0.1, 0.2)
    graphs: int = 50
    rows: int = 1000
    signed_weights: bool = False
    latents: int = 0
    shuffle_columns: bool = False
    variants: tuple[str, ...] = ("fci", "ifci", "mfci")
    alpha: float = 0.05
    prevent_cycles: bool = True
    ties: str = "noncollider"
    pdsep_colliders: str = "conservative"
    max_set_size: int | None = None
    max_pdsep_size: int | None = None
    selection_bias: bool = False
    time_limit: float | None = 600.0
    rule: str = "paper"
    marginal_sizes: tuple[int, ...] | None = None
    resamples: int = 100
    shuffle_marginals: bool = False
    joint: bool = False
    frequency: str = "share"
    pooling: str = "pooled"
    pairs: str = "all"
    seed: int = 0
    engine: str = "fast"
    verify: int = 24
    verify_time_limit: float = 10.0

    def __post_init__(self) -> None:
        least = {"variables": 3, "graphs": 1, "rows": 1, "resamples": 1}
        least |= {"latents": 0, "seed": 0, "verify": 0}
        checked: dict[str, Any] = {
            name: check_count(name, getattr(self, name), bound) for name, bound in least.items()
        }
        check_size(checked["rows"], checked["variables"])
        checked |= {name: bool(getattr(self, name)) for name in _SWITCHES}
        checked["densities"] = tuple(
            check_between("a density", density, 0, 1)
            for density in distinct("densities", self.densities)
        )
        checked["variants"] = distinct("variants", self.variants)
        checked["marginal_sizes"] = check_sizes(self.marginal_sizes, self.variables)
        check_resamples(self.resamples, self.variables)
        options = options_of(self, checked["variants"][0])
        checked |= {name: getattr(options, name) for name in SHARED_OPTIONS}
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for name, choices in (READINGS | {"rule": RULES, "engine": ENGINES}).items():
            check_choice(name, getattr(self, name), choices)
        check_between("verify_time_limit", self.verify_time_limit, 0, float("inf"))
        for variant in self.variants:
            check_rows(self.rows, self.variables, options_of(self, variant))
        _check_scale(self)


# The settings that go to FCI as they are.
SHARED_OPTIONS = tuple(field.name for field in fields(Study) if field.name in vars(FciOptions()))


def options_of(study: Study, variant: str) -> FciOptions:
    return FciOptions(variant, **{name: getattr(study, name) for name in SHARED_OPTIONS})


def schemes_of(study: Study) -> list[Scheme]:
    kinds = ["marginal", "bootstrap", "joint"] if study.joint else ["marginal", "bootstrap"]
    return schemes(study.variables, study.marginal_sizes or (), kinds)


def fits_per_trial(study: Study) -> int:
    return len(study.variants) * (1 + study.resamples * len(schemes_of(study)))


def fits_in_all(study: Study) -> int:
    return len(study.densities) * study.graphs * fits_per_trial(study)


def _check_scale(study: Study) -> None:
    tallies = len(study.densities) * len(study.variants) * len(schemes_of(study))
    limits = {
        "graphs": min(_MOST_GRAPHS, _MOST_CELLS // (tallies * study.variables**2)),
        "latents": _MOST_LATENTS,
    }
    if fits_in_all(study) > _MOST_VERIFIED:  # Otherwise any large number means every fit.
        limits["verify"] = _MOST_VERIFIED
    for name, most in limits.items():
        value = getattr(study, name)
        if value > most:
            raise InputError(f"{name} must be at most {most:,} at this size, not {value:,}")
