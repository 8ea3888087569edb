"""pcalg's RFCI, FCI+ and PC, which run in R with our tests and otherwise as pcalg has them."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.common import describe_options
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import RowStructure, Sample
from pcalg_bridge.session import run_learner

from .base import Checks, Fitted, Learner, Setup
from .fci import PCALG, Fci, test_sentence
from .settings import Settings

_RFCI = "Colombo et al., 2012"
_PLUS = "Claassen et al., 2013"
_ALLOWING = "allowing for hidden confounders and assuming no selection bias"


@dataclass(frozen=True, eq=False)
class _FromPcalg(Learner):
    described: ClassVar[str]  # The end of the first sentence of `methods`.

    takes: ClassVar[tuple[str, ...]] = ("alpha", "test", "max_set_size", "time_limit")
    references: ClassVar = Fci.references | {
        _RFCI: "Colombo, Maathuis, Kalisch and Richardson (2012). Learning high-dimensional "
        "directed acyclic graphs with latent and selection variables. Annals of Statistics 40, "
        "294-321.",
        _PLUS: "Claassen, Mooij and Heskes (2013). Learning sparse causal models is not NP-hard. "
        "Proceedings of the 29th Conference on Uncertainty in Artificial Intelligence.",
    }

    @classmethod
    def own_options(cls, options: FciOptions, setup: Setup, rows: RowStructure) -> FciOptions:
        if setup.engine not in (None, "pcalg"):
            raise InputError(f"the {cls.name} learner runs in pcalg, not on {setup.engine!r}")
        if setup.knowledge is not None:
            raise InputError(
                f"pcalg's {cls.name} cannot orient edges by knowledge, so it takes no tiers, "
                "randomised columns, knowledge, time or lags",
                "FCI and boss can.",
            )
        for name in ("max_set_size", "untestable"):
            if name not in cls.takes and getattr(options, name) != getattr(FciOptions(), name):
                raise InputError(f"the {cls.name} learner takes no {name}")
        return options

    def fit(self, sample: Sample, known: Constraints | None, checks: Checks) -> Fitted:
        pag = run_learner(self.name, sample, self.options)
        nothing = np.empty((0, 3), int)  # There are no votes, and no untested set removes an edge.
        skipped = sample.untested_pairs(pag.amat, nothing, nothing, self.options, None)
        return Fitted(pag, skipped_tests=skipped)

    def recorded(self) -> dict[str, Any]:
        options = describe_options(self.options)
        details = {name: options[name] for name in ("alpha", "test", "max_set_size")}
        return super().recorded() | {"details": details}

    def label(self) -> dict[str, Any]:
        return {"variant": self.name, "alpha": self.options.alpha, "engine": "pcalg"}

    @classmethod
    def title(cls, settings: Settings) -> str:
        return f"{cls.name}, {settings.details['test']}, alpha {settings.details['alpha']}"

    @classmethod
    def methods(cls, settings: Settings) -> list[str]:
        sentences = [f"{cls.described}.", test_sentence(settings.details)]
        most = settings.details["max_set_size"]
        if most is not None:
            sentences.append(f"The skeleton's conditioning sets were limited to {most} variables.")
        return sentences

    @classmethod
    def software(cls, settings: Settings, versions: dict[str, str]) -> str:
        return f", with pcalg {versions['pcalg']} ({PCALG}) in R {versions['R']}"


class Rfci(_FromPcalg):
    name = "rfci"
    help = "pcalg's RFCI, which runs fewer tests than FCI"
    described = f"the RFCI algorithm ({_RFCI}), {_ALLOWING}"


class FciPlus(_FromPcalg):
    name = "fci+"
    help = "pcalg's FCI+"
    takes = ("alpha", "test", "time_limit")
    described = f"the FCI+ algorithm ({_PLUS}), {_ALLOWING}"


class Pc(_FromPcalg):
    name = "pc"
    help = "pcalg's PC, which assumes no hidden confounder"
    ranked_by = "bootstrap"  # Leaving a column out would hide a confounder from it.
    described = (
        "the PC algorithm (Spirtes et al., 2000), with an order-independent skeleton (Colombo and "
        "Maathuis, 2014), which assumes no hidden confounder"
    )
    caveats = (
        "PC assumes that no hidden variable is a common cause of two columns. Where one is, a "
        "claim can be stable and wrong. Its undirected edges are shown as o-o.",
    )
    comparison_caveats = ("PC assumes no hidden confounder, which a marginal may create.",)

    @classmethod
    def title(cls, settings: Settings) -> str:
        return f"{super().title(settings)}, assuming no hidden confounder"
