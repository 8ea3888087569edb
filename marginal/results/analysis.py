"""The result of `analyze`: findings that can explain, show and save themselves."""

from pcalg_bridge.files import PathLike

from ..output import check_folder, to_csv, to_json, write_files
from ..scores import Findings
from .prose import terminal as text
from .store import result_file as storage
from .prose.explanation import Explainer
from .prose.methods_paragraph import methods_text

FILES = (
    *("ranking.csv", "edges.csv", "consistency.csv", "auc.csv", "roc.csv"),
    *("report.html", "graph.svg", "methods.txt", "result.json"),
)


class Analysis(Findings):
    """What `analyze` and `load_result` return. docs/results.md says how to read it."""

    @property
    def methods(self) -> str:
        """A paragraph on what ran, with settings, versions and references, for a paper."""
        return text.Text(methods_text(self))

    def explain(self, a: object, b: object) -> str:
        """In words: whether either column is a cause of the other, their edge, and the reasons."""
        return text.Text(Explainer(self).text(*self.pair(a, b)))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the tables, the report and ``result.json``, which `load_result` reads back.

        The folder gets all of them, or stays as it was.
        """
        from .report.page import report_files

        check_folder(folder, FILES, overwrite)
        tables = {"ranking": self.ranking, "edges": self.edges, "consistency": self.consistency}
        if (accuracy := self.auc) is not None:
            tables |= {"auc": accuracy.reset_index(), "roc": self.roc}
        files = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
        files |= report_files(self)
        files |= {"methods.txt": f"{self.methods}\n", "result.json": to_json(storage.encode(self))}
        write_files(folder, files, replacing=FILES, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.pag.nodes)} variables in {len(self.fits)} fits>"

    def __str__(self) -> str:
        return text.summary(self)

    def _repr_html_(self) -> str:
        from .report.page import notebook_html

        return notebook_html(self)


def load_result(path: PathLike) -> Analysis:
    """Read a saved analysis from its folder or its ``result.json``. This needs no R."""
    return Analysis(**storage.load(path))
