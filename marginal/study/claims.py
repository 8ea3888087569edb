"""The paper's claims, each beside our figure.

A claim about several cases is judged by its worst case. A number counts as reproduced when it lies
in our 95% interval. An inequality counts as reproduced when the whole interval satisfies it, as
not reproduced when none of it does, and otherwise as undecided. A claim about AUCs is judged once
against each truth.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from .estimates import Estimates, interval
from .truth import TRUTHS

_DENSITIES, _VARIANTS, _SIZES = (0.1, 0.2), ("fci", "ifci", "mfci"), (18, 15)
_OTHERS = ("fci", "ifci")
_RUNS, _CASES = list(product(_VARIANTS, _SIZES)), list(product(_DENSITIES, _VARIANTS, _SIZES))
_BOOTSTRAP = 20  # A bootstrap sample keeps all the variables.
_KEYS, _FINDINGS = ["claim", "measure", "paper"], ("ours", "low", "high", "reproduced")
PAG_HEADING = "Against the ancestral relations of the true PAG, in place of those of the DAG:"
# Of several estimates, sample by sample.
_lowest, _highest = partial(reduce, np.minimum), partial(reduce, np.maximum)


class Claim(NamedTuple):
    text: str
    measure: str
    relation: str  # "=", ">" or "<"
    paper: float
    estimate: Callable[[], np.ndarray]


def claims_table(estimates: Estimates) -> pd.DataFrame:
    study = estimates.study
    comparable = (
        study.variables == _BOOTSTRAP
        and set(_DENSITIES) <= set(study.densities)
        and set(_VARIANTS) <= set(study.variants)
        and set(_SIZES) <= set(study.marginal_sizes or ())
    )

    def judged(claims: list[Claim], truth: str) -> pd.DataFrame:
        rows = []
        for text, measure, relation, paper, estimated in claims:
            estimate = estimated() if comparable else np.full(2, np.nan)
            low, high = interval(estimate)
            verdict = judge(relation, paper, low, high) if comparable else "not run"
            figure = f"{relation} {paper:g}".removeprefix("= ")
            rows.append((text, measure, figure, estimate[0], low, high, verdict))
        return pd.DataFrame(rows, columns=[*_KEYS, *(TRUTHS[truth] + name for name in _FINDINGS)])

    table = judged(_consistency_claims(estimates) + _auc_claims(estimates, "dag"), "dag")
    return table.merge(judged(_auc_claims(estimates, "pag"), "pag"), how="left", on=_KEYS)


def against(table: pd.DataFrame, truth: str) -> pd.DataFrame:
    """The claims that were judged against one truth, with plain names for its columns."""
    names = {TRUTHS[truth] + name: name for name in _FINDINGS}
    return table[[*_KEYS, *names]].rename(columns=names).dropna(subset="reproduced")


def judge(relation: str, paper: float, low: float, high: float) -> str:
    if np.isnan(low):
        return "undecided"
    if relation == "=":
        return "yes" if low <= paper <= high else "no"
    holds = [bound > paper if relation == ">" else bound < paper for bound in (low, high)]
    if all(holds):
        return "yes"
    return "undecided" if any(holds) else "no"


def claims_markdown(table: pd.DataFrame) -> str:
    return f"\n{PAG_HEADING}\n\n".join(_markdown(against(table, truth)) for truth in TRUTHS)


def _markdown(table: pd.DataFrame) -> str:
    lines = [
        "| Claim | Measure | Paper | Ours (95% interval) | Reproduced |",
        "|---|---|---|---|---|",
    ]
    for row in table.itertuples():
        ours = "" if np.isnan(row.ours) else f"{row.ours:.3f}"
        if not np.isnan(row.low):
            ours += f" ({row.low:.3f} to {row.high:.3f})"
        lines.append(f"| {row.claim} | {row.measure} | {row.paper} | {ours} | {row.reproduced} |")
    return "\n".join(lines) + "\n"


def _lead(measure: Callable[..., np.ndarray], *cases: Iterable[float]) -> np.ndarray:
    """mFCI's smallest lead over another variant. `cases` are the densities and the sizes."""
    return _lowest(
        measure(d, "mfci", s) - measure(d, v, s) for d, s in product(*cases) for v in _OTHERS
    )


def _consistency_claims(estimates: Estimates) -> list[Claim]:
    def p(density: float, variant: str, size: int) -> np.ndarray:
        return estimates.share(density, variant, size, "p", "pde")

    def n(density: float, variant: str, size: int) -> np.ndarray:
        return estimates.share(density, variant, size, "n", "ncf")

    # fmt: off
    return [
        Claim("Ancestral claims are less consistent in denser graphs", "smallest fall in p ratio",
              ">", 0, lambda: _lowest(p(0.1, v, s) - p(0.2, v, s) for v, s in _RUNS)),
        Claim("They are less consistent in smaller marginals", "smallest fall in p ratio",
              ">", 0, lambda: _lowest(p(d, v, 18) - p(d, v, 15) for d, v, _ in _CASES)),
        Claim("Density 0.1: over half are consistent", "lowest p ratio",
              ">", 0.5, lambda: _lowest(p(0.1, v, s) for v, s in _RUNS)),
        Claim("Density 0.2: mFCI at 18 variables", "p ratio",
              "=", 0.60, lambda: p(0.2, "mfci", 18)),
        Claim("Density 0.2: mFCI at 15 variables", "p ratio",
              "=", 0.38, lambda: p(0.2, "mfci", 15)),
        Claim("Density 0.2: FCI and iFCI fall below 0.2", "higher p ratio at 15 variables",
              "<", 0.2, lambda: _highest(p(0.2, v, 15) for v in _OTHERS)),
        Claim("Density 0.2: mFCI is the most consistent", "smallest lead in p ratio",
              ">", 0, lambda: _lead(p, [0.2], _SIZES)),
        Claim("Most inconsistent ones are non-ancestral in the full PAG", "lowest d / (d + e)",
              ">", 0.5, lambda: _lowest(estimates.share(*case, "d", "de") for case in _CASES)),
        Claim("Non-ancestral claims are mostly consistent", "lowest n ratio",
              ">", 0.5, lambda: _lowest(n(*case) for case in _CASES)),
        Claim("mFCI's non-ancestral claims are the most consistent", "smallest lead in n ratio",
              ">", 0, lambda: _lead(n, _DENSITIES, _SIZES)),
    ]
    # fmt: on


def _auc_claims(estimates: Estimates, truth: str) -> list[Claim]:
    def auc(density: float, variant: str, size: int) -> np.ndarray:
        kind = "bootstrap" if size == _BOOTSTRAP else "marginal"
        return estimates.auc[truth][density, variant, kind, size, "frequency"]

    def aucs(density: float) -> list[np.ndarray]:
        return [auc(density, v, s) for v, s in _RUNS]

    def gain(density: float) -> np.ndarray:
        return _lowest(auc(density, v, _BOOTSTRAP) - auc(density, v, s) for v, s in _RUNS)

    # fmt: off
    return [
        Claim("Marginal rankings beat chance", "lowest AUC",
              ">", 0.5, lambda: _lowest(auc(*case) for case in _CASES)),
        Claim("Density 0.1: their AUCs start at", "lowest AUC",
              "=", 0.8225, lambda: _lowest(aucs(0.1))),
        Claim("Density 0.1: their AUCs reach", "highest AUC",
              "=", 0.9184, lambda: _highest(aucs(0.1))),
        Claim("Density 0.2: their AUCs start at", "lowest AUC",
              "=", 0.6078, lambda: _lowest(aucs(0.2))),
        Claim("Density 0.2: their AUCs reach", "highest AUC",
              "=", 0.8357, lambda: _highest(aucs(0.2))),
        Claim("mFCI has the highest AUC in every setting", "smallest lead in AUC",
              ">", 0, lambda: _lead(auc, _DENSITIES, (*_SIZES, _BOOTSTRAP))),
        Claim("Density 0.1: bootstrap beats marginals", "smallest lead in AUC",
              ">", 0, lambda: gain(0.1)),
        Claim("Density 0.2: bootstrap beats marginals", "smallest lead in AUC",
              ">", 0, lambda: gain(0.2)),
    ]
    # fmt: on
