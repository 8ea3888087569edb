"""Several variants, significance levels and learners on the same resamples of one table."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd

from pcalg_bridge import FciOptions, Knowledge
from pcalg_bridge.comparison import Learner
from pcalg_bridge.independence import as_frame, pick_test
from pcalg_bridge.options import distinct

from .resampling import Design, learner_notes
from .engine import BOSS
from .resampling import Method, Request, Workers, changed, default_options, run_fits, setting_for
from .scores import Findings, comparison_scores, comparison_table
from .tables import NOTES

_BOSS_NOTE = "The score search (boss) assumes no hidden confounder, which a marginal may create."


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
    learners: Iterable[Learner | str] = (),
    knowledge: Knowledge | None = None,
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
    """Marginal consistency, with a row per variant, alpha and marginal size, then per learner.

    An empty graph is perfectly consistent, so the full PAG's numbers of ``edges``,
    ``ancestral_claims`` and ``non_ancestral_claims`` stand beside the confusion matrix. The
    result's ``scores`` has each claim's score under each setting, and its ``notes`` the warnings.
    `variants` and `alphas` replace those of `options`; the rest is as in `analyze`.
    """
    frame, workers = as_frame(data), Workers(n_jobs, scheduler, progress)
    options, notes = default_options(frame, options, None)
    shared: dict[str, Any] = {"rule": rule, "knowledge": knowledge, "n": n}
    fci = setting_for(frame, options, engine=engine, learner=None, **shared)
    settings = [
        changed(fci, options=replace(options, variant=variant, alpha=alpha))
        for variant in distinct("variants", variants)
        for alpha in distinct("alphas", alphas)
    ] + [
        setting_for(
            frame, _options_for(learner, frame, options), engine=None, learner=learner, **shared
        )
        for learner in (distinct("learners", learners) if learners else ())
    ]
    designs = [Design.checked(s, marginal_sizes, resamples, seed, keep_order) for s in settings]
    requests = [[Request(d.setting, draw) for draw in d.draws("marginal")] for d in designs]
    done, versions = run_fits(list(itertools.chain(*requests)), workers, {})

    remaining, findings = iter(done), []
    for design, own in zip(designs, requests, strict=True):
        fields = design.fields(list(itertools.islice(remaining, len(own))), versions)
        found = Findings(**fields, data_notes=(), truth=None, knowledge=knowledge)
        findings.append((_label(design.setting.method), found))
    notes += designs[0].notes(knowledge) + learner_notes(done)
    notes += [_BOSS_NOTE] * any(setting.method.engine == BOSS for setting in settings)
    table = Comparison(comparison_table(findings))
    table.scores, table.notes = comparison_scores(findings), (*frame.attrs.get(NOTES, ()), *notes)
    return table


def _options_for(learner: Learner | str, frame: pd.DataFrame, options: FciOptions) -> FciOptions:
    """Where the columns call for g-squared, FCI keeps it and the score search takes indicators."""
    if learner == BOSS and options.test == "g-squared" == pick_test(frame)[0]:
        return replace(options, test="mixed")
    return options


def _label(method: Method) -> dict[str, Any]:
    if not method.is_fci:
        return {"variant": method.engine, "alpha": math.nan, "engine": method.engine}
    options = method.options
    return {"variant": options.variant, "alpha": options.alpha, "engine": method.engine}
