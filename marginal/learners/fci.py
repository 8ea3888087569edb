"""FCI, by pcalg itself or by the fast engine, which gives pcalg's answer."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from pcalg_bridge import FciOptions
from pcalg_bridge.common import describe_options
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Sample

from ..engine import choose_engine, confirm_marks, gather_evidence, run_engine, verify
from .base import Checks, Fitted, Learner, Setup
from .settings import Settings

TO_BOUND_A_FIT = (
    "cap the search and use the simpler variant "
    "(--max-set-size 2 --variant ifci --pdsep-colliders plain)"
)
_FCI = "Spirtes et al., 2000"
_ORDER = "Colombo and Maathuis, 2014"
PCALG = "Kalisch et al., 2012"
_CONSERVATIVE = "Ramsey et al., 2006"
_RULES = "Zhang, 2008"
MIXED = "Andrews et al., 2019"
MIXED_REFERENCE = (
    "Andrews, Ramsey and Cooper (2019). Learning high-dimensional directed acyclic graphs with "
    "mixed data-types. Proceedings of Machine Learning Research 104, 4-21."
)
_VARIANTS = {
    "fci": "",
    "ifci": f", with an order-independent skeleton ({_ORDER})",
    "cfci": f", with an order-independent skeleton ({_ORDER}) and conservative colliders "
    f"({_CONSERVATIVE})",
    "mfci": f", with an order-independent skeleton and colliders by majority rule ({_ORDER})",
}
_TESTS = {
    "fisher-z": "Fisher's z test of partial correlation",
    "spearman": "Fisher's z test on rank correlations",
    "mixed": f"the degenerate Gaussian likelihood-ratio test for mixed data ({MIXED})",
    "g-squared": "the G-squared test",
}


@dataclass(frozen=True, eq=False)
class Fci(Learner):
    engine: str = "fast"

    name = "fci"
    takes = tuple(each.name for each in fields(FciOptions))
    without_evidence = (
        "This result holds no record of its tests and rules. Run it again to get one."
    )
    to_shorten = f"To shorten it, {TO_BOUND_A_FIT}, or use fewer --resamples."
    references: ClassVar = {
        MIXED: MIXED_REFERENCE,
        _ORDER: "Colombo and Maathuis (2014). Order-independent constraint-based causal structure "
        "learning. Journal of Machine Learning Research 15, 3741-3782.",
        PCALG: "Kalisch, Mächler, Colombo, Maathuis and Bühlmann (2012). Causal inference using "
        "graphical models with the R package pcalg. Journal of Statistical Software 47(11), 1-26.",
        _FCI: "Spirtes, Glymour and Scheines (2000). Causation, Prediction, and Search, 2nd "
        "edition. MIT Press.",
        _CONSERVATIVE: "Ramsey, Zhang and Spirtes (2006). Adjacency-faithfulness and conservative "
        "causal inference. Proceedings of the 22nd Conference on Uncertainty in Artificial "
        "Intelligence, 401-408.",
        _RULES: "Zhang (2008). On the completeness of orientation rules for causal discovery in "
        "the presence of latent confounders and selection bias. Artificial Intelligence 172, "
        "1873-1896.",
    }

    @classmethod
    def set_up(cls, table: CheckedTable, setup: Setup, known: Constraints | None) -> Self:
        return cls(table.options, setup.rule, known, choose_engine(setup.engine, table))

    def can_use(self, table: CheckedTable) -> bool:
        return table.compiled or not self.compiled

    def fit(self, sample: Sample, known: Constraints | None, checks: Checks) -> Fitted:
        options = self.options
        outcome = run_engine(sample, options, self.engine, known, count_votes=checks.explain)
        verified = confirmed = evidence = None
        if checks.verify_within is not None:
            verified = verify(outcome, sample, options, known, checks.verify_within)
        if checks.confirm and self.compiled:
            confirmed = confirm_marks(outcome, options, known)
        if checks.explain:
            evidence = gather_evidence(outcome, sample, options, known)
        skipped = outcome.untested(sample, options, known)
        notes = tuple(outcome.notes()) if checks.confirm else ()  # Of the full table alone.
        return Fitted(outcome.pag, verified, confirmed, evidence, skipped, notes)

    @property
    def compiled(self) -> bool:
        return self.engine == "fast"

    @property
    def engine_name(self) -> str:
        return self.engine

    def recorded(self) -> dict[str, Any]:
        return {"options": describe_options(self.options), "engine": self.engine, "learner": None}

    def label(self) -> dict[str, Any]:
        return {"variant": self.options.variant, "alpha": self.options.alpha, "engine": self.engine}

    @classmethod
    def title(cls, settings: Settings) -> str:
        options = _options(settings)
        return f"{options['variant']}, {options['test']}, alpha {options['alpha']}"

    @classmethod
    def title_in_full(cls, settings: Settings, versions: dict[str, str]) -> str:
        title = f"{cls.title(settings)}, {settings.engine} engine"
        if "pcalg" in versions:
            title += f", pcalg {versions['pcalg']}"
        return title

    @classmethod
    def methods(cls, settings: Settings) -> list[str]:
        options = _options(settings)
        sentences = [
            f"the FCI algorithm ({_FCI}){_VARIANTS.get(options['variant'], '')}, allowing for "
            "hidden confounders and assuming no selection bias.",
            test_sentence(options),
            f"Edges were oriented by the complete set of rules ({_RULES}).",
        ]
        details = "; ".join(_details(options))
        if details:
            sentences.append(f"{details[0].upper()}{details[1:]}.")
        return sentences

    @classmethod
    def software(cls, settings: Settings, versions: dict[str, str]) -> str:
        if "pcalg" not in versions:
            return ""
        link = "with" if settings.engine == "pcalg" else "whose compiled search follows"
        text = f", {link} pcalg {versions['pcalg']} ({PCALG})"
        if "R" in versions:
            text += f" in R {versions['R']}"
        return text


def test_sentence(options: Mapping[str, Any]) -> str:
    test = _TESTS.get(options["test"], f"our own {options['test']}")
    return f"Conditional independence was judged by {test} at a level of {options['alpha']}."


def _options(settings: Settings) -> Mapping[str, Any]:
    assert settings.options is not None  # That is how `learner_of` knows FCI.
    return settings.options


def _details(options: Mapping[str, Any]) -> list[str]:
    """The options that a paper must state to be repeated."""
    caps = {"max_set_size": "conditioning sets", "max_pdsep_size": "Possible-D-SEP sets"}
    details = [
        f"{name} were limited to {options[key]} variables"
        for key, name in caps.items()
        if options.get(key) is not None
    ]
    if options["variant"] == "mfci" and options.get("ties") == "noncollider":
        details.append("tied votes counted as non-colliders")
    if options.get("pdsep_colliders") == "conservative":
        details.append(
            f"colliders were oriented conservatively ({_CONSERVATIVE}) before Possible-D-SEP"
        )
    if options["test"] == "g-squared" and options.get("untestable") == "dependent":
        details.append("a set with too few observations to be tested separated nothing")
    if options.get("prevent_cycles"):
        details.append("marks that would close a cycle were declined")
    return details
