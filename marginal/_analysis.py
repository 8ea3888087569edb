"""The result of `analyze`: findings that can tabulate, explain, show and save themselves."""

from contextlib import suppress

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.files import PathLike
from pcalg_bridge.graphs import WRITERS

from .ancestry import VERDICTS
from .output import check_folder, to_csv, to_json, write_files
from .results import Findings, result_file
from .views import (
    Explainer,
    Text,
    dag_check_table,
    effects_table,
    estimates_table,
    methods_text,
    notebook_html,
    report_files,
    summary,
    table_of,
)

FILES = (
    *("claims.csv", "effects.csv", "ranking.csv", "edges.csv", "consistency.csv"),
    *(
        "estimates.csv",
        "dag_check.csv",
        "auc.csv",
        "roc.csv",
        "report.html",
        "graph.svg",
        "graph.dagitty",
    ),
    *("methods.txt", "result.json"),
)


class Analysis(Findings):
    """What `analyze` and `load_result` return. docs/guide/results.md says how to read it.

    Each table is a new DataFrame and no array can be written to, so a result never changes.
    ``print(result)`` gives a summary, and a notebook shows the graph.

    Attributes
    ----------
    pag, relations
        The full table's graph, and its claims.
    fits, notes
        Each `Fit`, and every warning.
    settings, knowledge, versions, verification, confirmed
        What ran, and what pcalg checked.

    Examples
    --------
    >>> import marginal, pcalg_bridge
    >>> table, _ = pcalg_bridge.simulate(variables=6, density=0.4, seed=8)
    >>> result = marginal.analyze(table, resamples=5, n_jobs=1)
    >>> result.consistency["size"].tolist()
    [5]
    """

    @property
    def claims(self) -> pd.DataFrame:
        """A row per ordered pair, with its probability and its verdict, the most probable first."""
        return table_of(self, "claims", self.claim_pairs)

    @property
    def effects(self) -> pd.DataFrame:
        """The total effect of each pair that may be a cause, with a row per level of a category."""
        return effects_table(self)

    @property
    def estimates(self) -> pd.DataFrame | None:
        """The exposure's effect under each way of adjusting, the one to report first; or None."""
        return estimates_table(self)

    @property
    def dag_check(self) -> pd.DataFrame | None:
        """A row per independence that your DAG implies, the worst first; None without a DAG."""
        return dag_check_table(self)

    @property
    def ranking(self) -> pd.DataFrame:
        """A row per ordered pair, with the most stable claim of a cause first."""
        return table_of(self, "ranking", self.ranked_pairs)

    @property
    def edges(self) -> pd.DataFrame:
        """How often each pair is adjacent, and by which edge, in each kind of resample."""
        return self.main.edges

    @property
    def consistency(self) -> pd.DataFrame:
        """The paper's confusion matrix and its ratios, with a row per marginal size."""
        return self.main.consistency

    @property
    def auc(self) -> pd.DataFrame | None:
        """AUC, average precision and more, with a row per ranking; None without a truth."""
        return None if self.accuracy is None else self.accuracy.table.copy()

    @property
    def roc(self) -> pd.DataFrame | None:
        """The points of each ranking's ROC curve; None without a truth."""
        return None if self.accuracy is None else self.accuracy.curves.copy()

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that gave no graph: their place in `fits`, their kind, and the cause."""
        failed = [(k, fit.kind, fit.error) for k, fit in enumerate(self.fits) if fit.error]
        return pd.DataFrame(failed, columns=["fit", "kind", "error"])

    @property
    def methods(self) -> str:
        """A paragraph on what ran, with settings, versions and references, for a paper."""
        return Text(methods_text(self))

    def contradictions(self, cause: object, effect: object) -> pd.DataFrame:
        """The marginals that say the opposite of the full PAG, with the variables they left out.

        If the full PAG leaves the pair undecided, they are the marginals that decide it.
        """
        i, j = self.pair(cause, effect)
        marginals = self.main.marginals
        rows = [
            (marginals.numbers[k], VERDICTS[marginals.verdicts[k, i, j]], marginals.left_out(k))
            for k in np.flatnonzero(marginals.against(i, j))
        ]
        return pd.DataFrame(rows, columns=["fit", "says", "left_out"])

    def left_out_effects(self, cause: object, effect: object) -> pd.DataFrame:
        """The other variables, ordered by how far leaving each out goes with a contradiction."""
        return self.main.marginals.suspects_table(*self.pair(cause, effect))

    def explain(self, a: object, b: object) -> str:
        """In words: whether either column is a cause of the other, their edge, and the reasons."""
        return Text(Explainer(self).text(*self.pair(a, b)))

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
        names = ("claims", "effects", "ranking", "edges", "consistency", "estimates", "dag_check")
        tables = {name: getattr(self, name) for name in names}
        if self.accuracy is not None:
            tables |= {"auc": self.accuracy.table.reset_index(), "roc": self.accuracy.curves}
        files = {
            f"{name}.csv": to_csv(table) for name, table in tables.items() if table is not None
        }
        files |= report_files(self)
        with suppress(InputError):  # Then `notes` say why.
            files["graph.dagitty"] = WRITERS["dagitty"](self.pag)
        files["methods.txt"] = f"{self.methods}\n"
        files["result.json"] = to_json(result_file.encode(self))
        write_files(folder, files, replacing=FILES, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.pag.nodes)} variables in {len(self.fits)} fits>"

    def __str__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)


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
    return Analysis(**result_file.load(path))
