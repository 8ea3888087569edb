"""What `analyze` and `compare` share: the draws for a table, and the findings from their fits."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import knowledge_notes
from pcalg_bridge.independence import GivenCorrelations
from pcalg_bridge.options import check_count, describe_options

from ..engine import BOSS
from .batches import Request
from .draws import USUAL_RESAMPLES, Draw, Scheme, check_resamples, check_sizes, enough_resamples, plan, plan_by_name, schemes
from .fits import Done
from .methods import Setting
from ..tables import diagnose

_OTHER_ORDERS = 20


@dataclass(frozen=True)
class Design:
    """How one setting's table is resampled."""

    setting: Setting
    sizes: tuple[int, ...]
    resamples: int | None  # None leaves the number to the table.
    seed: int
    keep_order: bool

    @classmethod
    def checked(
        cls,
        setting: Setting,
        sizes: Iterable[int] | None,
        resamples: int | None,
        seed: int,
        keep_order: bool,
    ) -> "Design":
        count = len(setting.table.nodes)
        resamples = None if resamples is None else check_resamples(resamples, count)
        return cls(
            setting,
            check_sizes(sizes, count),
            resamples,
            check_count("seed", seed),
            bool(keep_order),
        )

    @property
    def ranked(self) -> Scheme:
        """The resamples whose signed score orders the claims. docs/rankings.md says why."""
        table, method = self.setting
        if isinstance(table, GivenCorrelations):
            return Scheme("marginal", self.sizes[-1])
        if method.engine == BOSS:  # Leaving a column out would hide a confounder from it.
            return Scheme("bootstrap", len(table.nodes))
        return Scheme("joint", self.sizes[-1])

    def draws(self, *kinds: str) -> list[Draw]:
        """The full table, then the resamples of these `kinds`, and those of the ranking."""
        nodes = self.setting.table.nodes
        if self.ranked.kind == "marginal":
            kinds = tuple(kind for kind in kinds if kind != "bootstrap")
        usual = self.resamples or USUAL_RESAMPLES
        counts = dict.fromkeys([*schemes(len(nodes), self.sizes, kinds), self.ranked], usual)
        if self.resamples is None and self.setting.method.compiled and not self.keep_order:
            counts[self.ranked] = enough_resamples(len(nodes), self.ranked.size)
        if self.keep_order:
            return plan(len(nodes), counts, self.seed)
        return plan_by_name(nodes, counts, self.seed)

    def other_orders(self) -> list[Draw]:
        """The whole table with its columns reversed, and in random orders."""
        if self.keep_order:
            return []
        nodes, count = self.setting.table.nodes, min(_OTHER_ORDERS, self.resamples or _OTHER_ORDERS)
        drawn = plan_by_name(nodes, {Scheme("reordered", len(nodes)): count - 1}, self.seed)
        return list(dict.fromkeys([Draw("reordered", drawn[0].columns[::-1]), *drawn[1:]]))

    def notes(self, knowledge: Knowledge | None) -> list[str]:
        """What the user must be told of the table, the knowledge and the resamples."""
        table = self.setting.table
        only_marginals = (
            "The rows behind a covariance matrix cannot be resampled, so scores come from "
            "marginals alone, and say nothing of chance in the rows."
        )
        notes = [only_marginals] * (self.ranked.kind == "marginal") + diagnose(table)
        return notes + knowledge_notes(knowledge, table.nodes)

    def description(
        self, requests: Sequence[Request], knowledge: Knowledge | None
    ) -> dict[str, Any]:
        """All that decides the fits of `requests`, so that a run resumes only as itself."""
        table, method = self.setting
        cells = pd.util.hash_pandas_object(table.frame, index=False).to_numpy()
        kinds = [dtype.kind in "fiu" for dtype in table.frame.dtypes]
        digests = {
            "table": repr((table.nodes, table.rows, kinds)).encode() + cells.tobytes(),
            "knowledge": repr(knowledge).encode(),
            "plan": repr([request.draw for request in requests]).encode(),
        }
        return (
            {name: hashlib.sha256(content).hexdigest() for name, content in digests.items()}
            | describe_options(method.options)
            | {"engine": method.engine, "rule": method.rule, "marginal_sizes": self.sizes}
            | {"resamples": self.resamples, "seed": self.seed, "keep_order": self.keep_order}
        )

    def fields(self, done: Sequence[Done], versions: dict[str, str]) -> dict[str, Any]:
        """The fields of `Findings` that follow from the fits of `draws`."""
        table, method = self.setting
        checks = [each.fit.verified for each in {id(each): each for each in done}.values()]
        verification = {"compared": checks.count(True), "timed_out": checks.count(False)}
        settings: dict[str, Any] = {
            "options": describe_options(method.options) if method.is_fci else None,
            "engine": method.engine,
            "rule": method.rule,
            "marginal_sizes": list(self.sizes),
            "resamples": self.resamples or USUAL_RESAMPLES,
            "seed": self.seed,
            "keep_order": self.keep_order,
            "ranked_by": self.ranked.kind,
            "learner": None if method.is_fci else method.engine,
            "missing_cells": int(table.missing.sum()),
            "outcome": None,
        }
        if method.engine == BOSS:
            settings |= {
                "statistic": method.options.test,
                "max_parents": method.options.max_set_size,
            }
        return {
            "fits": tuple(each.fit for each in done),
            "rows": table.rows,
            "settings": settings,
            "versions": versions,
            "verification": verification,
            "abs_correlation": np.round(table.association(), 10),
            "confirmed": done[0].confirmed,
            "evidence": done[0].evidence,
        }


def learner_notes(done: Iterable[Done]) -> list[str]:
    note = (
        "The learner gave undirected edges, as PC does. They are read as undecided (o-o), and its "
        "--> edges as causes, which holds only if nothing hidden confounds the columns."
    )
    return [note] * any(each.undirected for each in done)
