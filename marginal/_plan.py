"""The one pipeline from a table to its learners' runs.

`analyze` follows it, and so does the fitting of the model of probability, whose inputs therefore
cannot drift from the product's.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pcalg_bridge import FciOptions, Knowledge
from pcalg_bridge.graphs import constrain

from .learners import Question, learner_for
from .probability import OutOfScope, Runs, check_model_applies, second_design
from .resampling import Design, Done, Fit, Request
from .rows import Arranged, advising, arrange
from .scores import Run


@dataclass(frozen=True)
class Plan:
    """What will be fitted.

    Attributes
    ----------
    design
        That of FCI, or of the learner that the user named.
    second
        That of the score search beside it, where one can run.
    withheld
        Why the model of probability does not apply, or None.
    rows
        The table as it is analysed, with its clusters and lags.
    notes
        What was said in arranging the rows and in choosing the test.
    """

    design: Design
    second: Design | None
    withheld: str | None
    rows: Arranged
    notes: tuple[str, ...]

    @property
    def knowledge(self) -> Knowledge | None:
        """In the names of the analysed variables, and with the order in time."""
        return self.rows.knowledge

    def unaided(self) -> list[Request]:
        """The main learner's fits without the user's knowledge; none if there is none."""
        if self.knowledge == self.rows.time_order:
            return []
        in_time = constrain(self.rows.time_order, self.design.table.nodes)
        return self.design.with_learner(constraints=in_time).requests(self.design.draws())

    def requests(self, *kinds: str) -> dict[str, list[Request]]:
        """The fits that the answers rest on, and the main learner's resamples of these `kinds`."""
        second = [] if self.second is None else self.second.requests(self.second.draws())
        return {"main": self.design.requests(self.design.draws(*kinds)), "second": second}

    def runs(self, done: Mapping[str, list[Done]], outcome: str | None = None) -> Runs:
        """From the finished `requests`."""
        main = Run(fits_of(done["main"]), self.design.settings(outcome), self.knowledge)
        if self.second is None:
            return Runs(main, None, self.withheld)
        second = Run(fits_of(done["second"]), self.second.settings(), self.knowledge)
        if second.ranked.failed > second.ranked.fits:
            return Runs(main, None, self.withheld or "most fits of the score search failed")
        return Runs(main, second, self.withheld)


def plan_for(
    frame: pd.DataFrame,
    options: FciOptions | None = None,
    *,
    knowledge: Knowledge | None = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    asked: Collection[str] = (),
    learner: Any = None,
    engine: str | None = None,
    rule: str = "extended",
    n: int | None = None,
    marginal_sizes: Iterable[int] | None = None,
    resamples: int | None = None,
    seed: int = 0,
    keep_order: bool = False,
    plain_bootstrap: bool = False,
) -> Plan:
    """Check the table and every setting. The arguments are those of `analyze`.

    `asked` names the columns that the question is about, which no refusal may advise dropping.
    """
    resampling = (marginal_sizes, resamples, seed, keep_order, plain_bootstrap)
    with advising(frame, knowledge, asked, cluster=cluster, time=time):
        rows = arrange(frame, knowledge, cluster=cluster, time=time, lags=lags, n=n)
        dependent = not rows.structure.independent
        options, notes = learner_for(learner).checked_options(rows.variables, options, dependent)
        question = Question(
            rows.frame, options, learner, engine, rule, rows.knowledge, n, rows.structure
        )
        design = Design.checked(question, *resampling, two_columns_suffice=len(asked) == 2)
        design = replace(design, on_rows=rows.recorded)
    second = withheld = None
    try:
        second = second_design(design, question)
        check_model_applies(design)
    except OutOfScope as reason:
        withheld = str(reason)
    return Plan(design, second, withheld, rows, (*rows.notes, *notes))


def fits_of(done: Iterable[Done]) -> tuple[Fit, ...]:
    return tuple(each.fit for each in done)
