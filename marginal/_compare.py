"""Several variants, significance levels and learners on the same resamples of one table."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, Knowledge
from pcalg_bridge.independence import as_frame
from pcalg_bridge.options import distinct
from pcalg_bridge.session import version_notes

from .learners import Fci, Question, learner_for
from .resampling import Design, Workers, check_most_succeeded, learner_notes, run_groups
from .rows import advising, arrange
from .scores import Run, comparison_scores, comparison_table
from .tables import NOTES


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
    cluster, time, lags, n_jobs, scheduler, progress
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
    frame, workers = as_frame(data), Workers(n_jobs, scheduler, progress)
    resampling = (marginal_sizes, resamples, seed, keep_order)
    with advising(frame, knowledge, cluster=cluster, time=time):
        rows = arrange(frame, knowledge, cluster=cluster, time=time, lags=lags, n=n)
        knowledge, dependent = rows.knowledge, not rows.structure.independent
        options, notes = Fci.checked_options(rows.variables, options, dependent)
        question = Question(rows.frame, options, None, engine, rule, knowledge, n, rows.structure)
        fci = Design.checked(question, *resampling)
    designs = [
        fci.with_learner(options=replace(options, variant=variant, alpha=alpha))
        for variant in distinct("variants", variants)
        for alpha in distinct("alphas", alphas)
    ]
    for choice in distinct("learners", learners) if learners else ():
        own = learner_for(choice).options_beside_fci(rows.frame, options)
        beside = question._replace(options=own, learner=choice, engine=None)
        designs.append(Design.checked(beside, *resampling))
    groups = {design: design.requests(design.draws("marginal")) for design in designs}
    done, versions = run_groups(groups, workers, {})

    compared = []
    for design in designs:
        fits = tuple(each.fit for each in done[design])
        check_most_succeeded(groups[design], fits)
        compared.append((design.learner.label(), Run(fits, design.settings(), knowledge)))
    notes += fci.notes(knowledge) + version_notes(versions)
    notes += learner_notes(each for group in done.values() for each in group)
    notes += dict.fromkeys(note for design in designs for note in design.learner.comparison_caveats)
    table = Comparison(comparison_table(compared))
    table.scores = comparison_scores(compared, np.round(fci.table.association(), 10))
    table.notes = (*frame.attrs.get(NOTES, ()), *rows.notes, *notes)
    return table
