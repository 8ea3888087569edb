"""Several variants, significance levels and learners on the same resamples of one table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, InputError, Knowledge
from pcalg_bridge.independence import pick_test
from pcalg_bridge.options import distinct
from pcalg_bridge.session import version_notes

from .inputs import Inputs, Stated, prepare
from .learners import learner_for
from .notes import diagnose
from .resampling import Workers, check_most_succeeded, learner_notes, run_groups
from .scores import Run, comparison_scores, comparison_table


class Comparison(pd.DataFrame):
    """The table of `compare`. `scores` has each claim under each setting, and `notes` warnings."""

    _metadata: ClassVar = ["scores", "notes"]
    scores: pd.DataFrame
    notes: tuple[str, ...]


def compare(
    data: Any,
    options: FciOptions | None = None,
    *,
    variants: Iterable[str] = ("fci", "ifci", "cfci", "mfci"),
    alphas: Iterable[float] = (0.01, 0.05),
    learners: Iterable[Callable[[pd.DataFrame], PAG] | str] = (),
    knowledge: Knowledge | None = None,
    tiers: Sequence[Sequence[str]] | None = None,
    randomized: Sequence[str] | None = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    marginal_sizes: Iterable[int] | None = None,
    resamples: int | None = None,
    seed: int = 0,
    keep_order: bool = False,
    rule: str = "extended",
    engine: str | None = None,
    n: int | None = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
    **fci: Any,
) -> Comparison:
    """Measure the marginal consistency of several settings on the same resamples.

    Parameters
    ----------
    variants, alphas
        FCI runs with each pair of these, in place of those of `options`.
    learners
        Other learners to run, as `analyze` names them.
    data, options, knowledge, marginal_sizes, resamples, seed, keep_order, rule, engine, n
        As in `analyze`.
    tiers, randomized, cluster, time, lags, n_jobs, scheduler, progress, **fci
        As in `analyze`.

    Returns
    -------
    DataFrame
        A row per variant, alpha and marginal size, then per learner. An empty graph is perfectly
        consistent, so the full PAG's numbers of ``edges``, ``ancestral_claims`` and
        ``non_ancestral_claims`` stand beside the confusion matrix. Its ``scores`` has each claim's
        score under each setting, and its ``notes`` the warnings.

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> rows = compare(table, variants=["mfci"], alphas=[0.01], resamples=5, n_jobs=1)
    >>> rows.loc[0, ["variant", "edges", "ancestral_claims"]].to_dict()
    {'variant': 'mfci', 'edges': 5, 'ancestral_claims': 3}
    """
    for name in {"variant", "alpha"} & set(fci):
        raise InputError(f"compare takes several, as {name}s=[{fci[name]!r}], in place of {name}")
    stated = Stated(
        options,
        fci,
        knowledge=knowledge,
        tiers=tiers,
        randomized=randomized,
        cluster=cluster,
        time=time,
        lags=lags,
        n=n,
        engine=engine,
        rule=rule,
    )
    workers, inputs = Workers(n_jobs, scheduler, progress), prepare(data, stated)
    resampling = {
        "marginal_sizes": marginal_sizes,
        "resamples": resamples,
        "seed": seed,
        "keep_order": keep_order,
    }
    base, knowledge = inputs.design(**resampling), inputs.knowledge
    designs = [
        base.with_learner(options=replace(base.learner.options, variant=variant, alpha=alpha))
        for variant in distinct("variants", variants)
        for alpha in distinct("alphas", alphas)
    ]
    for choice in distinct("learners", learners) if learners else ():
        designs.append(prepare(data, _beside_fci(inputs, choice)).design(**resampling))
    groups = {design: design.requests(design.draws("marginal")) for design in designs}
    done, versions = run_groups(groups, workers, {})

    compared = []
    for design in designs:
        fits = tuple(each.fit for each in done[design])
        check_most_succeeded(groups[design], fits)
        compared.append((design.learner.label(), Run(fits, design.settings(), knowledge)))
    notes = [*inputs.notes, *base.notes(), *diagnose(inputs), *version_notes(versions)]
    notes += learner_notes(each for group in done.values() for each in group)
    notes += dict.fromkeys(note for design in designs for note in design.learner.comparison_caveats)
    table = Comparison(comparison_table(compared))
    table.scores = comparison_scores(compared, np.round(inputs.table.association(), 10))
    table.notes = tuple(notes)
    return table


def _beside_fci(inputs: Inputs, learner: Any) -> Stated:
    """Where the columns call for G-squared, FCI keeps it, and a score takes indicators."""
    options = inputs.learner.options
    calls_for_counts = options.test == pick_test(inputs.rows.variables)[0] == "g-squared"
    if calls_for_counts and learner_for(learner).needs_correlations:
        options = replace(options, test="mixed")
    return replace(inputs.stated, options=options, fci={}, learner=learner, engine=None)
