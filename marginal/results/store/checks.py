"""What must hold between the parts of a result that was read, so that nothing fails later."""

import math
from collections.abc import Sequence

import numpy as np

from pcalg_bridge.graphs import as_dag, check_names, constrain

from ...claims import Answers
from ...dag import ARROWS, DagCheck
from ...effects import ADJUSTMENTS
from ...engine import REASONS, Evidence
from ...learners import Settings
from ...output import require, within
from ...resampling import Fit
from ...rows import lagged_name
from ...scores import KINDS
from ..findings import Findings

Nodes = tuple[str, ...]


def check_findings(result: Findings, nodes: Nodes) -> None:
    """Call it within `reading`."""
    _check_fits(result.fits, nodes, result.reordered)
    if result.unaided:
        _check_fits(result.unaided, nodes)
    _check_settings(Settings.from_dict(result.settings), nodes)
    if result.second is not None:
        _check_fits(result.second.fits, nodes)
        _check_settings(result.second.settings, nodes)
    require(result.second or not result.has_model, "its probabilities do not match its runs")
    require(result.abs_correlation.shape == (len(nodes),) * 2, "'abs_correlation' is misshapen")
    if result.knowledge is not None:
        constrain(result.knowledge, nodes)
    if result.evidence is not None:
        _check_evidence(result.evidence, len(nodes))
    _check_answers(result.answered, nodes)
    if result.checked_dag is not None:
        check_stored_dag(result.checked_dag, nodes)


def _check_fits(fits: Sequence[Fit], nodes: Nodes, reordered: Sequence[Fit] = ()) -> None:
    require(fits and fits[0].relations is not None, "it lacks the fit of the full table")
    full, *resamples = fits
    sound = full.kind == "full" and all(fit.kind in KINDS for fit in resamples)
    require(sound and all(fit.kind == "reordered" for fit in reordered), "a fit's kind is wrong")
    require(all(fit.variables == nodes for fit in (full, *reordered)), "a full fit lacks a column")
    require(all(fit.skipped_tests >= 0 for fit in fits), "'skipped_tests' is negative")


def _check_settings(settings: Settings, nodes: Nodes) -> None:
    require(settings.rule in ("extended", "paper"), "'rule' is misshapen")
    require(settings.ranked_by in KINDS, "'ranked_by' is misshapen")
    require(settings.outcome in (None, *nodes), "the outcome is no column")
    columns, lags = settings.node_columns, settings.node_lags
    if columns or lags:
        present = {column for column, lag in zip(columns, lags, strict=True) if not lag}
        is_named = tuple(map(lagged_name, columns, lags)) == nodes and present == set(columns)
        require(is_named and min(lags) >= 0, "the lags are not those of the variables")


def _check_evidence(evidence: Evidence, count: int) -> None:
    sets, votes, reasons = evidence.sets, evidence.votes, evidence.reasons
    sound = within(sets, 0, count) and within(votes[:, :3], 0, count) and within(votes, 0, np.inf)
    sound = sound and within(reasons[..., 0], 0, len(REASONS))
    require(sound and within(reasons[..., 1:], -1, count), "'evidence' is misshapen")


def _check_answers(answers: Answers, nodes: Nodes) -> None:
    given = answers.probability[~np.isnan(answers.probability)]
    require(((given >= 0) & (given <= 1)).all(), "'probability' is misshapen")
    rows, question = list(answers.effects), answers.estimates
    if question is not None:
        ways = question.ways
        require(ways and all(way.effects for way in ways), "an estimate has no rows")
        require(all(way.adjustment in ADJUSTMENTS for way in ways), "'adjustment' is misshapen")
        require(_is_pair(question.exposure, question.outcome, nodes), "it asks of no two columns")
        rows += [row for way in ways for row in way.effects]
    for row in rows:
        require(_is_pair(row.cause, row.effect, nodes), "an effect is not of two columns")
        has_interval = row.size_low <= row.size_high
        require(has_interval or math.isnan(row.size), "an effect's interval is misshapen")


def check_stored_dag(check: DagCheck, nodes: Nodes) -> None:
    dag = check.dag
    names = check_names([*dag.observed, *dag.hidden])
    require(set(dag.observed) <= set(nodes), "the DAG's columns are not the table's")
    require(set(as_dag(list(dag.edges))) <= set(names), "an edge of the DAG joins no nodes of it")
    joined = set(map(frozenset, dag.edges))
    for row in check.independences:
        pairs = [(row.a, row.b)]
        require(row.violated == (row.mend is not None) >= row.large, "a violation is misshapen")
        if row.mend is not None:
            source, arrow, target = row.mend
            require(arrow in ARROWS, "a mending edge is misshapen")
            pairs.append((source, target))
        for a, b in pairs:
            require(_is_pair(a, b, dag.observed), "an independence is not of two columns")
            require({a, b} not in joined, "an independence is of an edge")


def _is_pair(a: str, b: str, nodes: Nodes) -> bool:
    return a != b and a in nodes and b in nodes
