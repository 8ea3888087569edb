"""The result of `analyze`: findings that can tabulate, explain, show and save themselves."""

import copy
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, InputError, Knowledge
from pcalg_bridge.common import PathLike
from pcalg_bridge.graphs import WRITERS

from .ancestry import VERDICTS, Relations
from .output import check_folder, csv_files, to_json, write_files
from .resampling import Fit
from .results import Findings, result_file
from .views import (
    Explainer,
    Text,
    methods_and_references,
    notebook_html,
    report_files,
    summary,
    tables,
)

_TABLES = ("claims", "effects", "ranking", "edges", "consistency", "estimates", "dag_check")
FILES = (
    *(f"{name}.csv" for name in (*_TABLES, "auc", "roc")),
    *("report.html", "graph.svg", "graph.dagitty", "methods.txt", "result.json"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` and `load_result` return. docs/guide/results.md says how to read it.

    Each table is a new DataFrame and no array can be written to, so a result never changes.
    ``print(result)`` gives a summary, and a notebook shows the graph.

    Examples
    --------
    >>> import marginal, pcalg_bridge
    >>> table, _ = pcalg_bridge.simulate(variables=6, density=0.4, seed=8)
    >>> result = marginal.analyze(table, resamples=5, n_jobs=1)
    >>> result.consistency["size"].tolist()
    [5]
    """

    _findings: Findings

    @property
    def claims(self) -> pd.DataFrame:
        """A row per ordered pair, with its probability and its verdict, the most probable first."""
        return tables.claims_table(self._findings)

    @property
    def effects(self) -> pd.DataFrame:
        """The total effect of each pair that may be a cause, with a row per level of a category."""
        return tables.effects_table(self._findings)

    @property
    def estimates(self) -> pd.DataFrame | None:
        """The exposure's effect under each way of adjusting, the one to report first; or None."""
        return tables.estimates_table(self._findings)

    @property
    def dag_check(self) -> pd.DataFrame | None:
        """A row per independence that your DAG implies, the worst first; None without a DAG."""
        return tables.dag_check_table(self._findings)

    @property
    def ranking(self) -> pd.DataFrame:
        """A row per ordered pair, with the most stable claim of a cause first."""
        return tables.ranking_table(self._findings)

    @property
    def edges(self) -> pd.DataFrame:
        """How often each pair is adjacent, and by which edge, in each kind of resample."""
        return self._findings.main.edges

    @property
    def consistency(self) -> pd.DataFrame:
        """The paper's confusion matrix and its ratios, with a row per marginal size."""
        return self._findings.main.consistency.copy()

    @property
    def auc(self) -> pd.DataFrame | None:
        """AUC, average precision and more, with a row per ranking; None without a truth."""
        return None if self._findings.accuracy is None else self._findings.accuracy.table.copy()

    @property
    def roc(self) -> pd.DataFrame | None:
        """The points of each ranking's ROC curve; None without a truth."""
        return None if self._findings.accuracy is None else self._findings.accuracy.curves.copy()

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that gave no graph: their place in `fits`, their kind, and the cause."""
        failed = [(k, fit.kind, fit.error) for k, fit in enumerate(self.fits) if fit.error]
        return pd.DataFrame(failed, columns=["fit", "kind", "error"])

    @property
    def methods(self) -> str:
        """A paragraph on what ran, with settings, versions and references, for a paper."""
        paragraph, references = methods_and_references(self._findings)
        return Text("\n".join([paragraph, "", *references]))

    @property
    def pag(self) -> PAG:
        """The graph of the full table."""
        return self._findings.pag

    @property
    def relations(self) -> Relations:
        """What that graph says of ancestry."""
        return self._findings.relations

    @property
    def fits(self) -> tuple[Fit, ...]:
        """The fit on the full table, then the marginals, the bootstrap and the joint samples."""
        return self._findings.fits

    @property
    def notes(self) -> list[str]:
        """What else a reader should know, the most harmful first."""
        return [note.long for note in self._findings.notes]

    @property
    def rows(self) -> int:
        """How many rows were analysed."""
        return self._findings.rows

    @property
    def settings(self) -> dict[str, Any]:
        """What ran: the options, the engine, the resamples and the seed."""
        return copy.deepcopy(self._findings.settings)

    @property
    def knowledge(self) -> Knowledge | None:
        """What every fit was told."""
        return self._findings.knowledge

    @property
    def versions(self) -> dict[str, str]:
        """Those of R, pcalg and the libraries."""
        return dict(self._findings.versions)

    @property
    def verification(self) -> dict[str, int]:
        """How many fits were ``compared`` with ``pcalg::fci``, and how many ``timed_out``."""
        return dict(self._findings.verification)

    @property
    def confirmed(self) -> bool | None:
        """Whether pcalg confirmed the full graph's marks; False if it ran out of time."""
        return self._findings.confirmed

    def contradictions(self, cause: object, effect: object) -> pd.DataFrame:
        """The marginals that say the opposite of the full PAG, with the variables they left out.

        If the full PAG leaves the pair undecided, they are the marginals that decide it.
        """
        i, j = self._findings.pair(cause, effect)
        marginals = self._findings.main.marginals
        rows = [
            (marginals.numbers[k], VERDICTS[marginals.verdicts[k, i, j]], marginals.left_out(k))
            for k in np.flatnonzero(marginals.against(i, j))
        ]
        return pd.DataFrame(rows, columns=["fit", "says", "left_out"])

    def left_out_effects(self, cause: object, effect: object) -> pd.DataFrame:
        """The other variables, ordered by how far leaving each out goes with a contradiction."""
        return self._findings.main.marginals.suspects_table(*self._findings.pair(cause, effect))

    def explain(self, a: object, b: object) -> str:
        """In words: whether either column is a cause of the other, their edge, and the reasons."""
        return Text(Explainer(self._findings).text(*self._findings.pair(a, b)))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the tables, the report and ``result.json``, which `load_result` reads back.

        Parameters
        ----------
        folder
            It gets all of the files, or stays as it was.
        overwrite
            Replace an earlier result there.
        """
        check_folder(folder, FILES, overwrite)
        saved = {name: getattr(self, name) for name in _TABLES}
        if self.auc is not None:
            saved |= {"auc": self.auc.reset_index(), "roc": self.roc}
        files = csv_files(saved)
        files |= report_files(self._findings)
        with suppress(InputError):  # Then `notes` say why.
            files["graph.dagitty"] = WRITERS["dagitty"](self.pag)
        files["methods.txt"] = f"{self.methods}\n"
        files["result.json"] = to_json(result_file.encode(self._findings))
        write_files(folder, files, replacing=FILES, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.pag.nodes)} variables in {len(self.fits)} fits>"

    def __str__(self) -> str:
        return summary(self._findings)

    def _repr_html_(self) -> str:
        return notebook_html(self._findings)


def findings_of(result: Analysis) -> Findings:
    """What the views read."""
    if not isinstance(result, Analysis):
        raise InputError(f"this takes the result of analyze, not {type(result).__name__}")
    return result._findings


def load_result(path: PathLike) -> Analysis:
    """Read a saved analysis. This runs no fit, and needs no R.

    Parameters
    ----------
    path
        Its folder, or its ``result.json``.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import tempfile, marginal, pcalg_bridge
    >>> table, _ = pcalg_bridge.simulate(variables=4, density=0.4, seed=8)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     marginal.analyze(table, resamples=2, n_jobs=1).save(folder)
    ...     load_result(folder).pag.nodes
    ('X1', 'X2', 'X3', 'X4')
    """
    return Analysis(result_file.load(path))
