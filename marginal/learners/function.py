"""A user's own function from a DataFrame to a PAG."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, InputError, Mark
from pcalg_bridge.comparison import in_order
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Rows, RowStructure, Sample
from pcalg_bridge.notes import Note
from pcalg_bridge.options import function_name
from pcalg_bridge.session import time_limit

from .base import Checks, Fitted, Learner, Setup
from .settings import Settings

_UNDIRECTED = Note(
    "undirected edges",
    "The learner gave undirected edges, as PC does. They are read as undecided (o-o), and its "
    "--> edges as causes, which holds only if nothing hidden confounds the columns.",
    "The learner's causes hold only if nothing hidden confounds the columns.",
)


@dataclass(frozen=True, eq=False)
class UsersFunction(Learner):
    function: Callable[[pd.DataFrame], PAG] = field(kw_only=True)

    name = "function"
    takes = ("time_limit", "keep_missing")
    takes_a_test = False

    @classmethod
    def own_options(cls, options: FciOptions, setup: Setup, rows: RowStructure) -> FciOptions:
        if not rows.independent:
            raise InputError(
                "a learner of your own gets only the table, so it takes no cluster, time or lags"
            )
        for name in ("engine", "knowledge", "n"):
            if getattr(setup, name) is not None:
                raise InputError(
                    f"a learner of your own gets only the table, so it takes no {name}"
                )
        return options

    @classmethod
    def set_up(cls, table: CheckedTable, setup: Setup, known: Constraints | None) -> Self:
        return cls(table.options, setup.rule, function=setup.learner)

    def check_verifiable(self) -> None:
        raise InputError("verify compares the fast engine with pcalg, and it is not in use")

    def fit(self, sample: Sample, known: Constraints | None, checks: Checks) -> Fitted:
        """PC's ``a --- b`` leaves the direction open. In a PAG it would mean selection bias."""
        assert isinstance(sample, Rows)
        with time_limit(self.options.time_limit):
            pag = in_order(self.function(sample.frame.copy()), sample.nodes)
        open_ends = (pag.amat == Mark.TAIL) & (pag.amat.T != Mark.ARROW)
        if not open_ends.any():
            return Fitted(pag)
        amat = np.where(open_ends, Mark.CIRCLE, pag.amat)
        return Fitted(PAG.from_amat(amat, pag.nodes, ambiguous=pag.ambiguous), notes=(_UNDIRECTED,))

    @property
    def runs_users_code(self) -> bool:
        return True

    @property
    def engine_name(self) -> str:
        return function_name(self.function)

    @classmethod
    def methods(cls, settings: Settings) -> list[str]:
        return [f"our own {settings.learner or settings.engine}."]

    @classmethod
    def on_gaps(cls, settings: Settings) -> str:
        return "that function handled them"
