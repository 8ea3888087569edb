"""The interface of a learner. Nothing outside this folder asks which learner it has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from pcalg_bridge import PAG, FciOptions, InputError, Knowledge
from pcalg_bridge.common import check_choice
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import (
    CheckedTable,
    Correlations,
    RowStructure,
    Sample,
)

from ..ancestry import RULES
from ..engine import Evidence
from .settings import Settings


class Setup(NamedTuple):
    """What a user asks of a learner. The fields are arguments of `analyze`."""

    learner: Any = None
    engine: str | None = None
    rule: str = "extended"
    knowledge: Knowledge | None = None
    n: int | None = None


class Checks(NamedTuple):
    """What to do beyond a fit, for a learner that can."""

    verify_within: float | None = None  # Seconds for ``pcalg::fci`` to repeat it.
    explain: bool = False  # Keep the tests, votes and rules behind it.
    confirm: bool = False  # Have ``pcalg::udag2pag`` orient its skeleton again.


class Fitted(NamedTuple):
    """A learner's answer for one sample."""

    pag: PAG
    verified: bool | None = None  # Whether ``pcalg::fci`` gave the same in time, if asked.
    confirmed: bool | None = None  # The same for ``pcalg::udag2pag``.
    evidence: Evidence | None = None
    skipped_tests: int = 0
    notes: tuple[str, ...] = ()
    dag: np.ndarray | None = None  # The DAG behind the PAG, if the learner found one.


@dataclass(frozen=True, eq=False)
class Learner(ABC):
    """A way from a sample to a PAG, set up for one table.

    A subclass needs its `name` and the two abstract methods. The class methods that take
    `Settings` speak of a finished run, which may have been read from a file.
    """

    options: FciOptions
    rule: str  # For reading ancestry from its PAGs.
    constraints: Constraints | None = None  # Over all of the table's columns.

    name: ClassVar[str]
    help: ClassVar[str] = ""  # For ``--learner``.
    takes: ClassVar[tuple[str, ...]] = ("time_limit",)  # Those of `FciOptions` that apply.
    ranked_by: ClassVar[str] = "joint"  # The resamples that order its claims.
    takes_a_test: ClassVar[bool] = True  # Otherwise it gets the rows themselves.
    needs_correlations: ClassVar[bool] = False  # Then categories become indicator columns.
    caveats: ClassVar[tuple[str, ...]] = ()  # For the reader of any of its results.
    comparison_caveats: ClassVar[tuple[str, ...]] = ()  # For one who compares its marginals.
    references: ClassVar[dict[str, str]] = {}  # Each citation in `methods`, and its entry.
    without_evidence: ClassVar[str] = "The learner gives no reasons for its edges."
    to_shorten: ClassVar[str] = "Fewer --resamples would shorten it."

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)

    # Setting up

    @classmethod
    def own_options(cls, options: FciOptions, setup: Setup, rows: RowStructure) -> FciOptions:
        """What it keeps of `options`. It refuses here what it cannot do with any table."""
        return options

    @classmethod
    def check_flags(cls, chosen: Collection[str]) -> None:
        """Refuse the fields of `FciOptions` that a command set and that do not apply."""
        unused = [f"--{name.replace('_', '-')}" for name in chosen if name not in cls.takes]
        if unused:
            raise InputError(f"--learner {cls.name} is not FCI, and takes no {', '.join(unused)}")

    @classmethod
    def set_up(cls, table: CheckedTable, setup: Setup, known: Constraints | None) -> Self:
        """The learner for a table that was checked with its `own_options`."""
        return cls(table.options, setup.rule, known)

    def can_use(self, table: CheckedTable) -> bool:
        """Whether it can fit the samples that the table's test makes."""
        return not self.needs_correlations or isinstance(table.full, Correlations)

    # Fitting

    @abstractmethod
    def fit(self, sample: Sample, known: Constraints | None, checks: Checks) -> Fitted:
        """`known` is `constraints`, over the sample's columns."""

    @property
    def compiled(self) -> bool:
        """Such fits are quick and hold no lock, so threads can share them."""
        return False

    @property
    def runs_users_code(self) -> bool:
        """Then any exception in a resample costs only that fit."""
        return callable(self.options.test) or not self.takes_a_test

    def uses_r(self, checks: Checks) -> bool:
        return checks.confirm if self.compiled else self.takes_a_test

    # Describing

    @property
    def engine_name(self) -> str:
        return self.name

    def recorded(self) -> dict[str, Any]:
        """The fields of `Settings` that depend on the learner."""
        return {"options": None, "engine": self.engine_name, "learner": self.engine_name}

    def label(self) -> dict[str, Any]:
        """The columns that name it in a comparison."""
        return {"variant": self.engine_name, "alpha": math.nan, "engine": self.engine_name}

    @classmethod
    def title(cls, settings: Settings) -> str:
        """A few words for a heading."""
        return f"learner {settings.learner or settings.engine}"

    @classmethod
    def title_in_full(cls, settings: Settings, versions: dict[str, str]) -> str:
        return cls.title(settings)

    @classmethod
    @abstractmethod
    def methods(cls, settings: Settings) -> list[str]:
        """Sentences for a paper. The first one ends "We learned a graph ... with"."""

    @classmethod
    def software(cls, settings: Settings, versions: dict[str, str]) -> str:
        """What follows "The analysis used pcalg-bridge", if it used more."""
        return ""
