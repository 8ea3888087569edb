"""From checked inputs to the fits that an analysis needs, and from those fits to its runs.

`analyze` follows it, and so does the fitting of the model of probability, whose inputs therefore
cannot drift from the product's.
"""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pcalg_bridge.graphs import constrain

from .claims import LEANING
from .inputs import Inputs
from .probability import OutOfScope, Runs, check_model_applies, second_design
from .resampling import Design, Done, Fit, Request, Rounds
from .scores import STABLE, Run, decides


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
    """

    inputs: Inputs
    design: Design
    second: Design | None
    withheld: str | None

    def requests(self, *kinds: str) -> dict[str, list[Request]]:
        """The fits that the answers rest on, and the main learner's resamples of these `kinds`."""
        second = [] if self.second is None else self.second.requests(self.second.draws())
        return {"main": self.design.requests(self.design.draws(*kinds)), "second": second}

    def every_request(self) -> dict[str, list[Request]]:
        """Those of a whole analysis. Checkpoints number the fits in this order."""
        needed = self.requests("marginal", "bootstrap")
        return {
            "main": needed["main"],
            "reordered": self.design.requests(self.design.other_orders()),
            "unaided": self._unaided(),
            "second": needed["second"],
        }

    def rounds(self, group: list[Request]) -> Rounds:
        """Unless their number was set, the ranking's resamples stop once they decide the claims.

        Beside a probability, a score says only whether FCI backs the claim. Without one, it also
        says which pairs lean to a cause.
        """
        design = self.design
        ranked = [r for r in group if (r.draw.kind, len(r.draw.columns)) == design.ranked]
        limits = (STABLE,) if self.withheld is None else (LEANING, STABLE)
        enough = functools.partial(decides, nodes=design.table.nodes, limits=limits)
        return Rounds(ranked if design.resamples is None else (), enough)

    def runs(self, done: Mapping[str, list[Done]]) -> Runs:
        """From the finished `requests`."""
        knowledge, outcome = self.inputs.knowledge, self.inputs.question.outcome
        main = Run(fits_of(done["main"]), self.design.settings(outcome), knowledge)
        if self.second is None:
            return Runs(main, None, self.withheld)
        second = Run(fits_of(done["second"]), self.second.settings(), knowledge)
        if second.ranked.failed > second.ranked.fits:
            return Runs(main, None, self.withheld or "most fits of the score search failed")
        return Runs(main, second, self.withheld)

    def _unaided(self) -> list[Request]:
        """The main learner's fits without the user's knowledge; none if there is none."""
        rows = self.inputs.rows
        if rows.knowledge == rows.time_order:
            return []
        in_time = constrain(rows.time_order, self.design.table.nodes)
        return self.design.with_learner(constraints=in_time).requests(self.design.draws())


def plan_for(inputs: Inputs, **resampling: Any) -> Plan:
    """The keywords are those of `Inputs.design`."""
    design = inputs.design(**resampling)
    second = withheld = None
    try:
        second = second_design(design)
        check_model_applies(design)
    except OutOfScope as reason:
        withheld = str(reason)
    return Plan(inputs, design, second, withheld)


def fits_of(done: Iterable[Done]) -> tuple[Fit, ...]:
    return tuple(each.fit for each in done)
