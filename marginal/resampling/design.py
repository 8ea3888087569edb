"""The plan of one run: which resamples of a table a learner is fitted on."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import check_count, describe_options
from pcalg_bridge.independence import CheckedTable, GivenCorrelations

from ..learners import Learner, Settings
from ..notes import Note
from .batches import Request
from .draws import (
    USUAL_RESAMPLES,
    Draw,
    Scheme,
    check_resamples,
    check_sizes,
    enough_resamples,
    plan,
    plan_by_name,
    schemes,
)
from .fits import Done

_OTHER_ORDERS = 20
_ONLY_MARGINALS = Note(
    "weak resamples",
    "The rows behind a covariance matrix cannot be resampled, so scores come from marginals alone, "
    "and say nothing of chance in the rows.",
    "A covariance matrix has no rows to redraw, so the scores say nothing of chance.",
)
_PLAIN_BOOTSTRAP = Note(
    "weak resamples",
    "The plain bootstrap counts the table's noise twice, so unrelated columns are often joined in "
    "the resamples, above all those of many levels.",
    "The plain bootstrap often joins unrelated columns.",
)


@dataclass(frozen=True)
class Design:
    """A learner, the table as that learner needs it, and how the table is resampled."""

    table: CheckedTable
    learner: Learner
    sizes: tuple[int, ...]
    resamples: int | None  # None leaves the number to the table.
    seed: int
    keep_order: bool
    plain_bootstrap: bool = False
    on_rows: Mapping[str, Any] = field(default_factory=dict, compare=False)  # For `Settings`.

    @classmethod
    def checked(
        cls,
        table: CheckedTable,
        learner: Learner,
        *,
        marginal_sizes: Iterable[int] | None = None,
        resamples: int | None = None,
        seed: int = 0,
        keep_order: bool = False,
        plain_bootstrap: bool = False,
        two_columns_suffice: bool = False,
    ) -> "Design":
        """Check the settings of resampling. The keywords are those of `analyze`.

        Two columns have no marginals. They suffice for a trial, and where the caller says so.
        """
        if learner.options.selection_bias:
            raise InputError("ancestral relations are defined only without selection bias")
        count = len(table.nodes)
        if resamples is not None:
            resamples = check_resamples(resamples, count)
        is_trial = learner.constraints is not None and learner.constraints.randomized.any()
        has_rows = not isinstance(table, GivenCorrelations)
        may_be_pair = (is_trial or two_columns_suffice) and marginal_sizes is None and has_rows
        sizes = () if count == 2 and may_be_pair else check_sizes(marginal_sizes, count)
        seed = check_count("seed", seed)
        return cls(table, learner, sizes, resamples, seed, bool(keep_order), bool(plain_bootstrap))

    def with_learner(self, **changes: Any) -> "Design":
        """The same table and resamples, with these fields of the learner changed."""
        return replace(self, learner=replace(self.learner, **changes))

    @property
    def has_rows(self) -> bool:
        return not isinstance(self.table, GivenCorrelations)

    @property
    def ranked(self) -> Scheme:
        """The resamples whose signed score orders the claims."""
        kind = self.learner.ranked_by if self.has_rows else "marginal"
        if not self.sizes:
            kind = "bootstrap"
        return Scheme(kind, len(self.table.nodes) if kind == "bootstrap" else self.sizes[-1])

    def draws(self, *kinds: str) -> list[Draw]:
        """The full table, then the resamples of these `kinds`, and those of the ranking."""
        nodes = self.table.nodes
        if not self.has_rows:
            kinds = tuple(kind for kind in kinds if kind != "bootstrap")
        usual = self.resamples or USUAL_RESAMPLES
        counts = dict.fromkeys([*schemes(len(nodes), self.sizes, kinds), self.ranked], usual)
        if self.resamples is None and self.learner.compiled and not self.keep_order:
            counts[self.ranked] = enough_resamples(len(nodes), self.ranked.size)
        if self.keep_order:
            return plan(len(nodes), counts, self.seed, plain=self.plain_bootstrap)
        return plan_by_name(nodes, counts, self.seed, plain=self.plain_bootstrap)

    def other_orders(self) -> list[Draw]:
        """The whole table with its columns reversed, and in random orders."""
        if self.keep_order:
            return []
        nodes = self.table.nodes
        count = min(_OTHER_ORDERS, self.resamples or _OTHER_ORDERS)
        full, *drawn = plan_by_name(nodes, {Scheme("reordered", len(nodes)): count - 1}, self.seed)
        return list(dict.fromkeys([Draw("reordered", full.columns[::-1]), *drawn]))

    def requests(self, draws: Iterable[Draw]) -> list[Request]:
        return [Request(self.table, self.learner, draw) for draw in draws]

    def notes(self) -> list[str]:
        """What the user must be told of the resamples."""
        if not self.has_rows:
            return [_ONLY_MARGINALS]
        return [_PLAIN_BOOTSTRAP] if self.plain_bootstrap else []

    def settings(self, outcome: str | None = None) -> Settings:
        return Settings(
            **self.learner.recorded(),
            **self.on_rows,
            rule=self.learner.rule,
            marginal_sizes=list(self.sizes),
            resamples=self.resamples or USUAL_RESAMPLES,
            seed=self.seed,
            keep_order=self.keep_order,
            ranked_by=self.ranked.kind,
            missing_cells=int(self.table.missing.sum()),
            outcome=outcome,
            plain_bootstrap=self.plain_bootstrap,
        )

    def description(
        self, requests: Sequence[Request], knowledge: Knowledge | None
    ) -> dict[str, Any]:
        """All that decides the fits of `requests`, so that a run resumes only as itself."""
        table, learner = self.table, self.learner
        cells = pd.util.hash_pandas_object(table.frame, index=False).to_numpy()
        kinds = [dtype.kind in "fiu" for dtype in table.frame.dtypes]
        digests = {
            "table": repr((table.nodes, table.rows, kinds)).encode() + cells.tobytes(),
            "knowledge": repr(knowledge).encode(),
            "plan": repr([request.draw for request in requests]).encode(),
        }
        if not table.structure.independent:
            rows = table.structure
            digests["rows"] = repr(self.on_rows).encode() + b"".join(
                each.tobytes()
                for each in (rows.clusters, rows.steps, rows.weights)
                if each is not None
            )
        return (
            {name: hashlib.sha256(content).hexdigest() for name, content in digests.items()}
            | describe_options(learner.options)
            | {"engine": learner.engine_name, "rule": learner.rule, "marginal_sizes": self.sizes}
            | {"resamples": self.resamples, "seed": self.seed, "keep_order": self.keep_order}
            | {"plain_bootstrap": self.plain_bootstrap}
        )


def learner_notes(done: Iterable[Done]) -> list[str]:
    """What the learners said of their fits, each note once."""
    return list(dict.fromkeys(note for each in done for note in each.notes))
