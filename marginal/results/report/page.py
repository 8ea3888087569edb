"""The self-contained HTML report. Jinja escapes every value that is not marked safe."""

import functools
from collections import Counter
from typing import Any

import jinja2
import numpy as np

from pcalg_bridge.graphs import NO_TIER, SAMPLE_SIZE, lay_out, sample_svg

from ...scores import HEADLINE
from ..columns import shown_in
from ..findings import Findings
from ..prose import claims, sentences, sizes
from ..prose import vocabulary as words
from ..prose.methods_paragraph import methods_text
from ..prose.terminal import claims_text, printable
from . import figures
from .causes import causes_svg, learned_pairs
from .graph import Graph
from .pairs import mapped_variables, pairs_data

_MOST_LEADING, _MOST_DRAWN = 12, 300  # Claims in the first figure, and in the folded one.


def report_files(result: Findings) -> dict[str, str]:
    """The page, and its graph by itself."""
    drawing, mapped = lay_out(result.pag, result.main.tiers), mapped_variables(result)
    graph = Graph(result, drawing)
    standalone = graph.svg(keyed=True)
    accuracy = None if result.accuracy is None else result.accuracy.table
    learned = learned_pairs(result)
    page = _render(
        "report.html",
        result,
        notes=sorted(
            _later_notes(result), key=result.data_notes.__contains__
        ),  # The graph's first.
        trials=causes_svg(result, claims.trial_pairs(result)),
        learned=len(learned),
        most_leading=_MOST_LEADING,
        leading=_captioned(result, learned[:_MOST_LEADING]),
        every=_MOST_LEADING < len(learned) <= _MOST_DRAWN and _captioned(result, learned),
        graph=graph.svg(keyed=False),
        standalone=standalone,
        edge_key=graph.key,
        edges=sentences.edges_by_stability(result),
        tiers=[] if drawing.bands else _tiers(result),
        counts=claims_text(result.relations, result.truth, result.truth_covers),
        columns=shown_in(result, "page"),
        data=pairs_data(result, mapped),
        mapped=len(mapped),
        heat_map=figures.heat_map(result, mapped),
        consistency=result.main.consistency.to_dict("records"),
        bars=figures.consistency(result),
        roc=accuracy is not None and figures.roc(result),
        accuracy=accuracy is not None and accuracy.reindex(HEADLINE).dropna().to_dict("index"),
        failures=Counter((fit.kind, fit.error) for fit in result.fits if fit.error).most_common(),
        methods=methods_text(result).split("\n\n"),
    )
    return {"report.html": page, "graph.svg": standalone}


def notebook_html(result: Findings) -> str:
    graph = Graph(result, lay_out(result.pag, result.main.tiers)).svg(keyed=True)
    learned = learned_pairs(result)
    return _render(
        "notebook.html",
        result,
        notes=_later_notes(result),
        leading=claims.trial_pairs(result) + learned[:_MOST_LEADING],
        more=len(learned[_MOST_LEADING:]),
        columns=shown_in(result, "notebook"),
        graph=graph,
    )


def _captioned(result: Findings, pairs: list[claims.Pair]) -> tuple[str, str]:
    """The figure of these claims, and its caption."""
    uncertain = [pair for pair in pairs if not result.main.settled[pair]]
    key = sizes.SIZE_MEANING if result.has_model else sentences.score_in_brief(result)
    return causes_svg(result, pairs), f"{claims.expected_wrong(result, uncertain)} {key}"


def _later_notes(result: Findings) -> list[str]:
    """Those that follow the finding."""
    return [note for note in result.notes if note not in result.first_warnings]


def _tiers(result: Findings) -> dict[int, list[str]]:
    names, tiers = np.array(result.pag.nodes, object), result.main.tiers
    return {k + 1: list(names[tiers == k]) for k in np.unique(tiers[tiers != NO_TIER])}


def _render(template: str, result: Findings, **values: Any) -> str:
    page = _environment().get_template(template)
    return page.render(
        result=result,
        names=result.pag.nodes,
        words=words,
        sentences=sentences,
        claims=claims,
        sizes=sizes,
        **values,
    )


@functools.cache
def _environment() -> jinja2.Environment:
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
