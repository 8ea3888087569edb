"""Analyses whose every fit is written out, so that each figure can be worked out by hand."""

from dataclasses import replace

import numpy as np

from marginal import Analysis, Fit, Relations, relations
from marginal._analysis import findings_of
from marginal.results import Findings
from pcalg_bridge import PAG, FciOptions
from pcalg_bridge.common import describe_options
from pcalg_bridge.graphs import constrain


def fit(kind, nodes, *edges, ambiguous=()):
    pag = PAG.from_edges(edges, nodes, ambiguous=ambiguous)
    return Fit(kind, pag.nodes, relations(pag))


def told(fit, knowledge):
    """The fit, with the verdicts that `knowledge` settles."""
    settled = constrain(knowledge, fit.variables).settled
    np.fill_diagonal(settled, 0)
    matrix = np.where(settled, settled, fit.relations.matrix)
    return replace(fit, relations=Relations(fit.relations.pag, matrix))


def analysis(*fits, settings=(), **fields):
    count = len(fits[0].variables)
    if "knowledge" in fields:
        fits = tuple(told(fit, fields["knowledge"]) for fit in fits)
    usual = {"options": describe_options(FciOptions.paper()), "engine": "fast", "rule": "extended"}
    usual |= {"marginal_sizes": [count - 1], "resamples": 1, "seed": 0}
    defaults = {
        "rows": 100,
        "settings": usual | dict(settings),
        "versions": {"pcalg": "2.7-12", "R": "4.2.2", "pcalg-bridge": "0.1.0"},
        "verification": {"compared": 0, "timed_out": 0},
        "data_notes": (),
        "abs_correlation": np.eye(count),
        "truth": None,
    }
    return Analysis(Findings(fits=fits, **defaults | fields))


def changed(result, **fields):
    return Analysis(replace(findings_of(result), **fields))


def prose(text):
    """Without the breaks that wrap it."""
    return " ".join(str(text).split())
