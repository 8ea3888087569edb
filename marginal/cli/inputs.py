"""From a command's flags to its table, options, knowledge and truth."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import FciOptions, InputError, read_dag, read_knowledge
from pcalg_bridge.common import Problem

from ..inputs import Stated, advised, prepare
from ..notes import refusal, with_remedies
from ..tables import NOTES, SOURCE, read_covariance, read_table
from ..views import terminal
from .flags import DEFAULT_TIME_LIMIT, given

_FOR_COVARIANCES = ("columns", "drop", "decimal", "encoding")
_ROW_COLUMNS = ("cluster", "time")
_OPTIONS = {each.name for each in fields(FciOptions)}


@contextmanager
def table_of(arguments: Namespace, **more: Any) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """The table, and the keywords that the flags of its design and of FCI give, with `more`.

    If the table is refused, here or in the block, the error gives every cause at once.
    """
    reading, path = given(read_table, arguments), arguments.table
    keywords = given(Stated, arguments) | {"time_limit": DEFAULT_TIME_LIMIT}
    keywords |= given(FciOptions, arguments) | more
    if "knowledge" in keywords:
        keywords["knowledge"] = read_knowledge(keywords["knowledge"])
    if "header" in reading and "no_header" in reading:
        raise InputError("--header and --no-header contradict each other")
    applying = {name: reading[name] for name in _FOR_COVARIANCES if name in reading}
    covariance = read_covariance(path, **applying)
    if covariance is not None:
        unfit = sorted(set(reading) - set(applying) - {"drop_missing"})
        if unfit:
            raise InputError(f"--{unfit[0].replace('_', '-')} does not apply to a covariance file")
        if covariance.knowledge is not None and "knowledge" in keywords:
            raise InputError(f"both --knowledge and {path} give knowledge", "Keep one of them.")
        matrix = covariance.correlations
        matrix.attrs = {SOURCE: Path(path).name, NOTES: covariance.notes}
        yield matrix, {"n": covariance.rows, "knowledge": covariance.knowledge} | keywords
        return
    reading |= {name: keywords[name] for name in _ROW_COLUMNS if name in keywords}
    try:
        yield read_table(path, **reading), keywords
    except InputError as error:
        problems = _every_problem(arguments, reading, keywords) if error.problems else []
        if not problems:
            raise
        raise refusal(problems) from error


def stated_by(keywords: dict[str, Any]) -> Stated:
    """Those of a command's `keywords` that `prepare` takes."""
    return Stated.among(keywords, fci={k: v for k, v in keywords.items() if k in _OPTIONS})


def dag_in(path: str | None, arguments: Namespace) -> Any:
    return None if path is None else read_dag(path, format=arguments.truth_format)


def warn(notes: Iterable[str]) -> None:
    notes = list(notes)
    if notes:
        sys.stdout.flush()
        print(terminal.notes_text(notes), file=sys.stderr, flush=True)


def _every_problem(
    arguments: Namespace, reading: dict[str, Any], keywords: dict[str, Any]
) -> list[Problem]:
    """Apply each cause's remedy, and look again, until the table passes or no remedy is new."""
    problems: list[Problem] = []
    while True:
        tried = with_remedies({}, problems)
        found = _problems_after(problems, arguments.table, reading, keywords)
        if "Stated.cluster" not in arguments:
            found = list(map(_dropping_instead, found))
        problems += [each for each in found if each not in problems]
        if with_remedies({}, problems) == tried:
            return problems


def _problems_after(
    settled: list[Problem], path: str, reading: dict[str, Any], keywords: dict[str, Any]
) -> list[Problem]:
    reading = with_remedies(reading, settled)
    stated = stated_by(keywords | reading)
    try:
        frame = read_table(path, **{k: v for k, v in reading.items() if k not in _OPTIONS})
    except InputError as error:
        return advised(_problems_of(error), pd.DataFrame(), stated)
    try:
        prepare(frame, replace(stated, dag=None, truth=None))
    except InputError as error:
        return _problems_of(error)
    return []


def _problems_of(error: InputError) -> list[Problem]:
    return list(error.problems) or [Problem(str(error).removesuffix("."))]


def _dropping_instead(problem: Problem) -> Problem:
    """For a command that has no --cluster or --time."""
    names = [problem.remedy[flag] for flag in _ROW_COLUMNS if flag in problem.remedy]
    if not names:
        return problem
    return problem._replace(remedy={"drop": [*problem.remedy.get("drop", ()), *names]})
