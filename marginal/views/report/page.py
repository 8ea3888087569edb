"""The self-contained HTML report. Jinja escapes every value that is not marked safe."""

import functools
from collections import Counter
from typing import Any

import numpy as np

from pcalg_bridge.graphs import NO_TIER, SAMPLE_SIZE, sample_svg

from ...dag import dag_svg
from ...results import Findings
from .. import listed
from ..listed import Pair
from ..prose import claims, dag, question, sentences, sizes
from ..prose import vocabulary as words
from ..prose.answer import trial_sentence
from ..prose.methods_paragraph import methods_text
from ..prose.terminal import claims_text, printable
from . import figures
from .causes import causes_figure, learned_pairs, trial_design
from .estimates import estimates_figure
from .evidence import evidence_figures
from .graph import Graph
from .notes import Notes
from .pairs import mapped_variables, pairs_data, table_columns
from .shapes import Figure

_MOST_LEADING, _MOST_DRAWN = 12, 300  # Claims in the first figure, and in the folded one.
_MOST_RANKED = 5  # In a notebook.


def report_files(result: Findings) -> dict[str, str]:
    """The page, and its graph by itself."""
    graph, mapped, opening = Graph(result), mapped_variables(result), _opening(result)
    standalone = graph.svg(keyed=True)
    accuracy = None if result.accuracy is None else result.accuracy.table
    trials, learned, notes = opening["trials"], opening["learned"], opening["notes"]

    def figure_of(pairs: list[Pair]) -> Figure | None:
        return causes_figure(result, pairs, notes) if pairs else None

    page = _render(
        "report.html",
        result,
        **opening,
        trial_figure=figure_of(trials),
        leading_figure=figure_of(opening["leading"]),
        whole_figure=figure_of(learned) if _MOST_LEADING < len(learned) <= _MOST_DRAWN else None,
        graph=graph.svg(keyed=False),
        standalone=standalone,
        edge_key=graph.key,
        edges=[edge for edge in sentences.edges_by_stability(result) if graph.has_edge(*edge[1])],
        tiers={} if graph.drawing.bands or result.lags.any() else _tiers(result),
        counts=claims_text(result.relations, result.truth, result.truth_covers),
        tables=table_columns(result, "page"),
        data=pairs_data(result, mapped, notes),
        mapped=len(mapped),
        heat_map=figures.heat_map(result, mapped),
        consistency=result.main.consistency.to_dict("records"),
        bars=figures.consistency(result),
        roc=accuracy is not None and figures.roc(result),
        accuracy=accuracy is not None
        and accuracy.reindex(figures.RANKINGS).dropna().to_dict("index"),
        failures=Counter((fit.kind, fit.error) for fit in result.fits if fit.error).most_common(),
        methods=methods_text(result).split("\n\n"),
    )
    return {"report.html": page, "graph.svg": standalone}


def notebook_html(result: Findings) -> str:
    causes, effects = result.ranked_pairs
    is_learned = (result.is_claim & (result.main.settled == 0))[causes, effects]
    return _render(
        "notebook.html",
        result,
        **_opening(result),
        tables=table_columns(result, "notebook"),
        ranked=np.column_stack([causes, effects])[is_learned][:_MOST_RANKED].tolist(),
        graph=Graph(result).svg(keyed=True),
    )


def _opening(result: Findings) -> dict[str, Any]:
    """What the page and the notebook both open with. The asked effect is not listed again."""
    asked, check = result.question, result.checked_dag
    asked_pair = None if asked is None else result.pair(asked.exposure, asked.outcome)
    trials = [pair for pair in listed.trial_pairs(result) if pair != asked_pair]
    learned = [pair for pair in learned_pairs(result) if pair != asked_pair]
    leading, notes = learned[:_MOST_LEADING], Notes(result, trials, learned)
    claimed = set(listed.listed_claims(result))
    checked = [pair for pair in learned if pair in claimed]
    return {
        "asked": asked,
        "asked_pair": asked_pair,
        "estimates": None if asked is None else estimates_figure(result, asked, notes),
        "evidence": {} if asked is None else evidence_figures(result, asked, notes.footnotes([])),
        "trial_sentence": trial_sentence(result) if trials and asked is None else "",
        "check": check,
        "on_the_dag": check and dag.in_full(check, listed.firm_claims_by_name(result)),
        "dag_drawing": check and dag_svg(check),
        "trials": trials,
        "trial_design": trial_design(result, trials),
        "learned": learned,
        "leading": leading,
        "expected_wrong": claims.expected_wrong(
            result, [pair for pair in leading if pair in claimed]
        ),
        "survival": sentences.survival_text(result, checked),
        "notes": notes,
    }


def _tiers(result: Findings) -> dict[int, list[str]]:
    names, tiers = np.array(result.pag.nodes, object), result.main.tiers
    return {k + 1: list(names[tiers == k]) for k in np.unique(tiers[tiers != NO_TIER])}


def _render(template: str, result: Findings, **values: Any) -> str:
    page = _environment().get_template(template)
    return page.render(
        result=result,
        words=words,
        sentences=sentences,
        claims=claims,
        listed=listed,
        sizes=sizes,
        question=question,
        dag=dag,
        **values,
    )


@functools.cache
def _environment() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": words.number, "commas": "{:,}".format, "line": printable}
    environment.globals |= {"sample_svg": sample_svg, "SAMPLE_SIZE": SAMPLE_SIZE}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
