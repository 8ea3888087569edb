"""Several variants, significance levels and learners on the same resamples of each table."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.common import distinct, listing, naming
from pcalg_bridge.independence import pick_test
from pcalg_bridge.session import version_notes

from .doubts import diagnose
from .inputs import Inputs, Stated, prepare
from .learners import learner_for
from .resampling import (
    Design,
    Done,
    Progress,
    Workers,
    check_most_succeeded,
    learner_notes,
    run_groups,
)
from .scores import (
    Measured,
    Run,
    comparison_scores,
    comparison_table,
    measure,
    over_tables,
    setting_name,
)
from .views import Text, terminal


class Comparison(pd.DataFrame):
    """The table of `compare`, which describes its further attributes."""

    _metadata: ClassVar = ["scores", "by_table", "notes"]
    scores: pd.DataFrame | None = None
    by_table: pd.DataFrame | None = None
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        """What the command prints."""
        return Text(terminal.comparison_text(self))


def compare(
    data: Any,
    options: FciOptions | None = None,
    *,
    variants: Iterable[str] = ("fci", "ifci", "cfci", "mfci"),
    alphas: Iterable[float] = (0.01, 0.05),
    learners: Iterable[Callable[[pd.DataFrame], Any] | str] = (),
    truth: Any = None,
    knowledge: Knowledge | None = None,
    tiers: Sequence[Sequence[str]] | None = None,
    randomized: Sequence[str] | None = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    weights: str | None = None,
    marginal_sizes: Iterable[int] | None = None,
    resamples: int | None = None,
    seed: int = 0,
    keep_order: bool = False,
    plain_bootstrap: bool = False,
    rule: str = "extended",
    engine: str | None = None,
    n: int | None = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
    **fci: Any,
) -> Comparison:
    """Measure the consistency, and the accuracy, of several settings on the same resamples.

    Parameters
    ----------
    data
        A table, as in `analyze`. Or a list of DataFrames to pool, or of (table, truth) pairs such
        as ``pcalg_bridge.simulate`` gives.
    variants, alphas
        FCI runs with each pair of these, in place of those of `options`. `variants` may be empty.
    learners
        Other learners to run, as `analyze` names them. pcalg's run at each of the `alphas`.
    truth
        The true DAG, as in `analyze`. For a list of tables, a list with one for each.
    options, knowledge, tiers, randomized, cluster, time, lags, weights, marginal_sizes, resamples
        As in `analyze`.
    seed, keep_order, plain_bootstrap, rule, engine, n, n_jobs, scheduler, progress, **fci
        As in `analyze`.

    Returns
    -------
    DataFrame
        A row per setting and marginal size, with the columns of docs/reference/formats.md. An empty
        graph is perfectly consistent, so the full PAG's numbers of claims stand beside the
        confusion matrix. Its ``summary`` has the main columns in words, and its ``notes`` the
        warnings. For one table, its ``scores`` has each claim's score under each setting. For a
        list, its ``by_table`` has each table's own rows.

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> rows = compare(table, variants=["mfci"], alphas=[0.01], resamples=5, n_jobs=1)
    >>> rows.loc[0, ["variant", "edges", "ancestral_claims"]].to_dict()
    {'variant': 'mfci', 'edges': 5, 'ancestral_claims': 3}
    """
    stated = Stated.among(locals())
    for name in {"variant", "alpha"} & set(fci):
        raise InputError(f"compare takes several, as {name}s=[{fci[name]!r}], in place of {name}")
    if marginal_sizes is not None:
        marginal_sizes = distinct("marginal_sizes", marginal_sizes)
    settings = _Settings(
        distinct("variants", variants, may_be_empty=True),
        distinct("alphas", alphas),
        distinct("learners", learners or (), may_be_empty=True),
        resampling={
            "marginal_sizes": marginal_sizes,
            "resamples": resamples,
            "seed": seed,
            "keep_order": keep_order,
            "plain_bootstrap": plain_bootstrap,
        },
    )
    workers, tables = Workers(n_jobs, scheduler, progress), _several(data, truth)
    if tables:
        return _pooled([(t, replace(stated, truth=dag)) for t, dag in tables], settings, workers)
    found = _on_table(data, stated, settings, workers, with_scores=True)
    result = Comparison(comparison_table(row for rows in found.measured for row in rows))
    result.scores, result.notes = found.scores, tuple(found.notes)
    return result


@dataclass(frozen=True)
class _Settings:
    variants: tuple[str, ...]
    alphas: tuple[float, ...]
    learners: tuple[Any, ...]
    resampling: dict[str, Any]

    def designs(self, data: Any, inputs: Inputs) -> list[Design]:
        base, designs = inputs.design(**self.resampling), []
        for variant in self.variants:
            designs += self._at_each_alpha(base, variant=variant)
        for choice in self.learners:
            design = prepare(data, _beside_fci(inputs, choice)).design(**self.resampling)
            designs += self._at_each_alpha(design) if "alpha" in design.learner.takes else [design]
        if not designs:
            raise InputError("there is nothing to compare", "Name a variant or a learner.")
        if not base.sizes:
            raise InputError("two columns have no marginals, so there is nothing to compare")
        return designs

    def _at_each_alpha(self, design: Design, **changes: Any) -> list[Design]:
        options = replace(design.learner.options, **changes)
        return [design.with_learner(options=replace(options, alpha=each)) for each in self.alphas]


class _Found(NamedTuple):
    """What is kept of one table's fits."""

    measured: list[list[Measured]]  # By setting, then by marginal size.
    scores: pd.DataFrame | None
    notes: list[str]


def _on_table(
    data: Any, stated: Stated, settings: _Settings, workers: Workers, with_scores: bool = False
) -> _Found:
    inputs = prepare(data, stated)
    designs = settings.designs(data, inputs)
    kinds = ("marginal",) if stated.truth is None else ("marginal", "bootstrap")
    groups = {}
    for design in designs:
        # Only the scores need the many resamples that a design draws for them by default.
        plain = replace(design, resamples=design.settings().resamples)
        needed = [draw for draw in plain.draws(*kinds) if draw.kind in ("full", *kinds)]
        groups[design] = design.requests(design.draws(*kinds) if with_scores else needed)
    done, versions = run_groups(groups, workers, {})

    compared, measured = [], []
    for design, label in zip(designs, _labels(designs), strict=True):
        run = Run(tuple(each.fit for each in done[design]), design.settings(), inputs.knowledge)
        check_most_succeeded(groups[design], run.fits)
        compared.append((label, run))
        measured.append(measure(label, run, *inputs.truth))
        if stated.truth is not None:
            for each in measured[-1]:
                each.row["seconds"] = _seconds(done[design], each.row["size"])
    notes = [*inputs.notes, *designs[0].notes(), *diagnose(inputs), *version_notes(versions)]
    notes += learner_notes(each for group in done.values() for each in group)
    notes += dict.fromkeys(note for design in designs for note in design.learner.comparison_caveats)
    association = np.round(inputs.table.association(), 10)
    return _Found(
        measured, comparison_scores(compared, association) if with_scores else None, notes
    )


def _pooled(tables: list[tuple[Any, Stated]], settings: _Settings, workers: Workers) -> Comparison:
    """A task is a whole table, as in the study, so that only its counts travel and are kept."""
    for number, (data, stated) in enumerate(tables, 1):
        with naming(f"table {number}"):  # None is to be refused after hours on the others.
            settings.designs(data, prepare(data, stated))
    found: dict[int, _Found] = {}

    def receive(number: int, finished: _Found) -> None:
        found[number] = finished
        bar.update()

    tasks = [(k, functools.partial(_task, k, *each, settings)) for k, each in enumerate(tables, 1)]
    with Progress(workers, len(tables), "table", 0, "Fewer --resamples would shorten it.") as bar:
        workers.run(tasks, receive)
    found = dict(sorted(found.items()))
    by_setting = zip(*(each.measured for each in found.values()), strict=True)
    result = Comparison(comparison_table(row for each in by_setting for row in over_tables(each)))
    result.by_table = comparison_table(
        row._replace(row={"table": number} | row.row)
        for number, each in found.items()
        for rows in each.measured
        for row in rows
    )
    noted: dict[str, list[str]] = {}
    for number, each in found.items():
        for note in each.notes:
            noted.setdefault(note, []).append(str(number))
    result.notes = tuple(
        note if len(numbers) == len(found) else f"Table {listing(numbers)}: {note}"
        for note, numbers in noted.items()
    )
    return result


def _task(number: int, data: Any, stated: Stated, settings: _Settings) -> _Found:
    with naming(f"table {number}"):
        return _on_table(data, stated, settings, Workers(1, None, False))


def _several(data: Any, truth: Any) -> list[tuple[pd.DataFrame, Any]]:
    """Each table of a list with its truth; nothing if `data` is one table, which rows can be."""
    items = data if isinstance(data, list | tuple) else ()
    pairs = [each if isinstance(each, list | tuple) else (each, None) for each in items]
    is_table = [len(pair) == 2 and isinstance(pair[0], pd.DataFrame) for pair in pairs]
    if not any(is_table):
        return []
    if not all(is_table):
        raise InputError("several tables must each be a DataFrame, or a pair (DataFrame, truth)")
    tables, truths = map(list, zip(*pairs, strict=True))
    with_truth = sum(dag is not None for dag in truths)
    if with_truth and (truth is not None or with_truth < len(tables)):
        raise InputError("give every table its truth, either in pairs or as truth, or give none")
    if truth is not None:
        if not isinstance(truth, list | tuple) or len(truth) != len(tables):
            raise InputError(f"{len(tables)} tables need as many true DAGs, in a list")
        truths = list(truth)
    return list(zip(tables, truths, strict=True))


def _labels(designs: Sequence[Design]) -> list[dict[str, Any]]:
    """Functions can share a name, as lambdas do. The later ones get a number."""
    labels, seen = [design.learner.label() for design in designs], Counter[str]()
    for label in labels:
        name = setting_name(label)
        seen[name] += 1
        if seen[name] > 1:
            label["variant"] = f"{name} #{seen[name]}"
    return labels


def _seconds(done: Iterable[Done], size: int) -> float:
    """The median time of a marginal's fit. A mean would hold the start of R or of Numba."""
    marginals = [e for e in done if e.fit.kind == "marginal" and len(e.fit.variables) == size]
    return pd.Series([each.seconds for each in marginals], dtype=float).median()


def _beside_fci(inputs: Inputs, learner: Any) -> Stated:
    """Where the columns call for G-squared, FCI keeps it, and a score takes indicators."""
    options = inputs.learner.options
    calls_for_counts = options.test == pick_test(inputs.rows.variables)[0] == "g-squared"
    if calls_for_counts and learner_for(learner).needs_correlations:
        options = replace(options, test="mixed")
    return replace(inputs.stated, options=options, fci={}, learner=learner, engine=None, truth=None)
