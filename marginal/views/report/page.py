"""The self-contained HTML report. Jinja escapes every value that is not marked safe."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from pcalg_bridge.graphs import NO_TIER, SAMPLE_SIZE, sample_svg

from ...dag import dag_svg
from ...results import Findings
from .. import listed
from ..prose import claims, dag, question, sentences, sizes
from ..prose import vocabulary as words
from ..prose.answer import trial_sentence
from ..prose.methods_paragraph import methods_text
from ..prose.summary import summary
from ..prose.terminal import claims_text, printable
from .causes import causes_figure, learned_pairs, trial_design
from .charts import consistency_bars, evidence_figures, roc_curves
from .estimates import estimates_figure
from .graph import Graph
from .notes import Notes
from .pairs import pairs_data
from .shapes import with_footnotes

_MOST_DRAWN = 12  # Claims in their figure.


def report_files(result: Findings) -> dict[str, str]:
    """The page, and its graph by itself."""
    graph, opening, check = Graph(result), _opening(result), result.checked_dag
    notes, claimed = opening["notes"], set(listed.listed_claims(result))
    checked = [pair for pair in opening["learned"] if pair in claimed]
    saved = functools.partial(with_footnotes, footnotes=notes.footnotes())
    standalone = saved(graph.svg(keyed=True))
    page = _render(
        "report.html",
        result,
        **opening,
        saved=saved,
        check=check,
        on_the_dag=check and dag.in_full(check, listed.firm_claims_by_name(result)),
        dag_drawing=check and dag_svg(check),
        trial_design=trial_design(result, opening["trials"]),
        expected_wrong=claims.expected_wrong(result, checked[:_MOST_DRAWN]),
        survival=sentences.recurrence_text(result, checked),
        graph=graph,
        standalone=standalone,
        tiers={} if graph.drawing.bands or result.lags.any() else _tiers(result),
        counts=claims_text(result.relations, result.truth, result.truth_covers),
        data=pairs_data(result, notes),
        bars=consistency_bars(result) if sentences.checks_a_cause(result) else [],
        roc=result.accuracy and roc_curves(result.accuracy),
        methods=methods_text(result).split("\n\n"),
    )
    return {"report.html": page, "graph.svg": standalone}


def notebook_html(result: Findings) -> str:
    """The summary, the figures of a question, and the graph."""
    graph = Graph(result).svg(keyed=True)
    return _render("notebook.html", result, **_opening(result), text=summary(result), graph=graph)


def _opening(result: Findings) -> dict[str, Any]:
    """The answer and the claims, with their figures. The asked effect is not listed again."""
    asked, asked_pairs = result.question, listed.asked_pairs(result)
    trials = [pair for pair in listed.trial_pairs(result) if pair not in asked_pairs]
    learned = [pair for pair in learned_pairs(result) if pair not in asked_pairs]
    leading, notes = learned[:_MOST_DRAWN], Notes(result, trials, learned)
    return {
        "asked": asked,
        "estimates": asked and estimates_figure(result, asked, notes),
        "evidence": evidence_figures(result, asked, notes.footnotes(asked_pairs)) if asked else {},
        "trial_sentence": trial_sentence(result) if trials and asked is None else "",
        "trials": trials,
        "trial_figure": trials and causes_figure(result, trials, notes),
        "learned": learned,
        "leading": leading,
        "leading_figure": leading and causes_figure(result, leading, notes),
        "notes": notes,
    }


def _tiers(result: Findings) -> dict[int, list[str]]:
    names, tiers = np.array(result.pag.nodes, object), result.main.tiers
    return {k + 1: list(names[tiers == k]) for k in np.unique(tiers[tiers != NO_TIER])}


def _render(template: str, result: Findings, **values: Any) -> str:
    try:
        page = _environment(is_cached=True).get_template(template)
        return page.render(result=result, **values)
    except (OSError, RuntimeError):  # There is no safe or writable folder for the cache.
        return _environment(is_cached=False).get_template(template).render(result=result, **values)


@functools.cache
def _environment(is_cached: bool) -> Any:
    """Compiling the templates takes longer than all the rest of a small report."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        bytecode_cache=jinja2.FileSystemBytecodeCache() if is_cached else None,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": words.number, "commas": "{:,}".format, "line": printable}
    environment.globals |= {"sample_svg": sample_svg, "SAMPLE_SIZE": SAMPLE_SIZE, "words": words}
    for module in (claims, listed, question, sentences, sizes):
        environment.globals[module.__name__.rpartition(".")[2]] = module
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
