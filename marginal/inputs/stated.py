"""What the user said of a table, as the keywords of `analyze` give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.common import check_options, quoted, with_nearest
from pcalg_bridge.graphs import check_knowledge, matching

from ..rows import column_named

_OPTIONS = [each.name for each in fields(FciOptions)]


@dataclass(frozen=True)
class Stated:
    """`analyze` describes each field. `fci` holds the options that came as keywords."""

    options: FciOptions | None = None
    fci: Mapping[str, Any] = field(default_factory=dict)
    knowledge: Knowledge | None = None
    tiers: Sequence[Sequence[str]] | None = None
    randomized: Sequence[str] | None = None
    cluster: str | None = None
    time: str | None = None
    lags: int | None = None
    weights: str | None = None
    event: str | None = None
    reference: Mapping[str, Any] | None = None
    as_is: Sequence[str] | None = None
    n: int | None = None
    outcome: str | None = None
    exposure: str | None = None
    dag: Any = None
    truth: Any = None
    learner: Any = None
    engine: str | None = None
    rule: str = "extended"
    mends: bool = False  # Whether to read the table in the safe way, as mending.py does.
    by_periods: bool = False  # Whether to compare within periods, also where lags would do.
    defaults: FciOptions = field(default_factory=FciOptions.paper)  # What `fci` changes.

    @classmethod
    def among(cls, arguments: Mapping[str, Any], **more: Any) -> "Stated":
        """From those of a function's `arguments` that are fields."""
        own = {each.name for each in fields(cls)}
        return cls(**{name: value for name, value in arguments.items() if name in own} | more)

    @property
    def asked(self) -> list[str]:
        """The columns that the question is about, which no advice may drop."""
        return [str(name) for name in (self.outcome, self.exposure) if name is not None]

    @property
    def names_the_test(self) -> bool:
        return self.options is not None or self.fci.get("test") is not None

    @property
    def chosen(self) -> list[str]:
        """The options that came as keywords. A command always gives a time limit."""
        given = (name for name, value in self.fci.items() if value is not None)
        return [name for name in given if name != "time_limit"]

    def randomized_in(self, frame: pd.DataFrame) -> list[str]:
        """The columns that chance set."""
        knowledge, columns = self.all_knowledge(), list(frame.columns)
        words = () if knowledge is None else knowledge.randomized
        return [name for word in words for name in matching(word, columns)]

    def column_of(self, flag: str, name: object, frame: pd.DataFrame) -> str:
        """The column of the "weights" or the "event", if it can take that role."""
        if self.n is not None or self.time is not None or self.lags is not None:
            raise InputError(
                f"--{flag} needs one row for each case, so it takes no --time, --lags or matrix"
            )
        name = column_named(frame, flag, name)
        if name in (*self.asked, self.cluster) or (flag == "event" and name == self.weights):
            raise InputError(f"--{flag} names {name!r}, which has another role")
        return name

    def all_options(self) -> FciOptions:
        unknown = [name for name in self.fci if name not in _OPTIONS]
        if unknown:
            known = [*_OPTIONS, *(each.name for each in fields(self))]
            raise TypeError(f"unexpected keyword argument {with_nearest(unknown, known)}")
        changes = {name: value for name, value in self.fci.items() if value is not None}
        if self.options is not None and changes:
            raise InputError(
                f"{quoted(changes)} is given both in options and as a keyword", "Keep one of them."
            )
        return check_options(self.options, replace(self.defaults, **changes))

    def all_knowledge(self) -> Knowledge | None:
        check_knowledge(self.knowledge)
        parts: dict[str, Any] = {"tiers": self.tiers, "randomized": self.randomized}
        parts = {name: value for name, value in parts.items() if value is not None}
        if not parts:
            return self.knowledge
        knowledge = self.knowledge or Knowledge()
        twice = [name for name in parts if getattr(knowledge, name)]
        if twice:
            raise InputError(
                f"{quoted(twice)} is given both in the knowledge and beside it", "Keep one of them."
            )
        return replace(knowledge, **parts)
