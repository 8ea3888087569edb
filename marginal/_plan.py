"""The one pipeline from a table to its learners' runs.

`analyze` follows it, and so does the fitting of the model of probability, whose inputs therefore
cannot drift from the product's.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pcalg_bridge import FciOptions, Knowledge
from pcalg_bridge.graphs import for_columns

from .claims import OutOfScope, Runs, check_model_applies, second_design
from .learners import Question, learner_for
from .resampling import Design, Done, Fit, Request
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
    knowledge, notes
        The knowledge in the names of the columns, and what was said in choosing the test.
    """

    design: Design
    second: Design | None
    withheld: str | None
    knowledge: Knowledge | None
    notes: tuple[str, ...]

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
    """Check the table and every setting. The arguments are those of `analyze`."""
    options, notes = learner_for(learner).checked_options(frame, options)
    knowledge = for_columns(knowledge, list(frame.columns))
    question = Question(frame, options, learner, engine, rule, knowledge, n)
    design = Design.checked(question, marginal_sizes, resamples, seed, keep_order, plain_bootstrap)
    second = withheld = None
    try:
        second = second_design(design, question)
        check_model_applies(design)
    except OutOfScope as reason:
        withheld = str(reason)
    return Plan(design, second, withheld, knowledge, tuple(notes))


def fits_of(done: Iterable[Done]) -> tuple[Fit, ...]:
    return tuple(each.fit for each in done)
