"""The self-contained HTML report. Jinja escapes every value that is not marked safe."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from pcalg_bridge.graphs import NO_TIER, SAMPLE_SIZE, sample_svg

from ...dag import dag_svg
from ...results import Findings
from ...scores import ROWS
from .. import listed
from ..prose import answer, claims, dag, question, sentences, sizes, terminal
from ..prose import vocabulary as words
from ..prose.methods_paragraph import methods_and_references
from ..prose.summary import summary
from . import causes, charts
from .estimates import estimates_figure
from .graph import Graph
from .notes import Notes
from .pairs import pairs_data
from .shapes import with_footnotes


def report_files(result: Findings) -> dict[str, str]:
    """The page, and its graph by itself."""
    values = _shared(result)
    graph, notes, check = values["graph"], values["notes"], result.checked_dag
    saved = functools.partial(with_footnotes, footnotes=notes.footnotes())
    values |= {"saved": saved, "standalone": saved(graph.svg(keyed=True)), "check": check}
    page = _render(
        "report.html",
        **values,
        tiers={} if graph.drawing.bands or result.lags.any() else _tiers(result),
        data=pairs_data(result, notes),
        methods=methods_and_references(result),
    )
    return {"report.html": page, "graph.svg": values["standalone"]}


def notebook_html(result: Findings) -> str:
    """The summary, the figures of a question, and the graph."""
    return _render("notebook.html", **_shared(result), text=summary(result))


def _shared(result: Findings) -> dict[str, Any]:
    """What the page and the notebook both need. The asked effect is not listed again."""
    asked, asked_pairs = result.question, listed.asked_pairs(result)
    trials = [pair for pair in listed.trial_pairs(result) if pair not in asked_pairs]
    learned = [pair for pair in causes.learned_pairs(result) if pair not in asked_pairs]
    notes = Notes(result, trials, learned)
    return {
        "result": result,
        "asked": asked,
        "estimates": asked and estimates_figure(result, asked, notes),
        "evidence": charts.evidence_figures(result, asked, notes) if asked else {},
        "trials": trials,
        "learned": learned,
        "notes": notes,
        "graph": Graph(result),
    }


def _tiers(result: Findings) -> dict[int, list[str]]:
    names, tiers = np.array(result.pag.nodes, object), result.main.tiers
    return {k + 1: list(names[tiers == k]) for k in np.unique(tiers[tiers != NO_TIER])}


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"commas": "{:,}".format, "line": terminal.printable}
    environment.globals |= {"sample_svg": sample_svg, "SAMPLE_SIZE": SAMPLE_SIZE}
    environment.globals |= {"dag_svg": dag_svg, "words": words, "ROWS": ROWS}
    for module in answer, causes, claims, dag, listed, question, sentences, sizes, terminal:
        environment.globals[module.__name__.rpartition(".")[2]] = module
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
