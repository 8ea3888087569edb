"""What is run on each resample: FCI by some engine, or a learner in its place."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.comparison import Learner
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, as_frame, pick_test, prepare
from pcalg_bridge.options import check_choice, check_options, function_name
from pcalg_bridge.session import constraints_for

from ..ancestry import RULES
from ..engine import BOSS, choose_engine

BOSS_OPTIONS = ("test", "max_set_size", "time_limit")  # Those of FCI that apply to it.


@dataclass(frozen=True, eq=False)
class Method:
    """How a sample becomes relations. A user's `learner` takes the place of FCI and its engine."""

    options: FciOptions
    engine: str
    rule: str
    constraints: Constraints | None = None  # Over all of the table's columns.
    learner: Learner | None = None

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)

    @property
    def compiled(self) -> bool:
        """Such fits hold no lock, so threads can share them."""
        return self.engine in ("fast", BOSS)

    @property
    def is_fci(self) -> bool:
        """Otherwise `engine` is the name of a learner."""
        return self.learner is None and self.engine != BOSS

    @property
    def runs_users_code(self) -> bool:
        return self.learner is not None or callable(self.options.test)


class Setting(NamedTuple):
    """A method, and the table as that method needs it."""

    table: CheckedTable
    method: Method


def default_options(
    frame: pd.DataFrame, options: FciOptions | None, learner: Learner | str | None
) -> tuple[FciOptions, list[str]]:
    """Without `options`: the paper's, with the test that suits the columns, and a note on that."""
    if options is None and not callable(learner):
        test, notes = pick_test(frame, as_score=learner == BOSS)
        return FciOptions.paper(test=test), notes
    return check_options(options, FciOptions.paper()), []


def setting_for(
    data: Any,
    options: FciOptions,
    *,
    engine: str | None,
    rule: str,
    learner: Learner | str | None,
    knowledge: Knowledge | None,
    n: int | None,
) -> Setting:
    if options.selection_bias:
        raise InputError("ancestral relations are defined only without selection bias")
    if learner is None:
        table = prepare(data, options, n)
        constraints = constraints_for(table, knowledge)
        return Setting(table, Method(options, choose_engine(engine, table), rule, constraints))
    if isinstance(learner, str) and learner == BOSS:
        table = prepare(data, options := _boss_options(options, engine), n)
        return Setting(table, Method(options, BOSS, rule, constraints_for(table, knowledge)))
    if not callable(learner):
        raise InputError(
            f"a learner must be a function from a table to a PAG, or {BOSS!r}, not {learner!r}"
        )
    for name, value in {"engine": engine, "knowledge": knowledge, "n": n}.items():
        if value is not None:
            raise InputError(f"a learner of your own gets only the table, so it takes no {name}")
    method = Method(options, function_name(learner), rule, learner=learner)
    return Setting(CheckedTable(as_frame(data), options), method)


def _boss_options(options: FciOptions, engine: str | None) -> FciOptions:
    if engine not in (None, "fast"):
        raise InputError(f"the boss learner is compiled, and cannot run on the engine {engine!r}")
    if callable(options.test) or options.test == "g-squared":
        test = "a test of your own" if callable(options.test) else "the g-squared test"
        raise InputError(
            f"the boss learner scores correlations, and cannot use {test}",
            "Name no test, or one of fisher-z, spearman and mixed.",
        )
    return FciOptions.paper(**{name: getattr(options, name) for name in BOSS_OPTIONS})


def changed(setting: Setting, **changes: Any) -> Setting:
    """The same table under a method with these fields changed."""
    return Setting(setting.table, replace(setting.method, **changes))
