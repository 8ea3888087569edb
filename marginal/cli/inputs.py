"""From a command's flags to its table, options, knowledge and truth."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pcalg_bridge import FciOptions, InputError, Knowledge, read_dag, read_knowledge
from pcalg_bridge.errors import Problem, refusal, with_remedies
from pcalg_bridge.independence import as_frame, pick_test, prepare

from ..results import terminal
from ..tables import MISSING, NOTES, SOURCE, read_covariance, read_table
from .flags import DEFAULT_TIME_LIMIT, given


class Inputs(NamedTuple):
    frame: pd.DataFrame
    options: FciOptions
    n: int | None  # The rows behind a covariance file.
    knowledge: Knowledge | None


@contextmanager
def inputs_of(arguments: Namespace, *, as_score: bool = False) -> Iterator[Inputs]:
    """If the table is refused, here or in the block, the error gives every cause at once."""
    reading, chosen = given(read_table, arguments), given(FciOptions, arguments)
    options = replace(arguments.fci, **{"time_limit": DEFAULT_TIME_LIMIT} | chosen)
    knowledge = _knowledge(arguments)
    if "header" in reading and "no_header" in reading:
        raise InputError("--header and --no-header contradict each other")
    selection = {name: reading[name] for name in ("columns", "drop") if name in reading}
    covariance = read_covariance(arguments.table, **selection)
    if covariance is not None:
        unfit = sorted(set(reading) - set(selection) - {"drop_missing"})
        if unfit:
            raise InputError(f"--{unfit[0].replace('_', '-')} does not apply to a covariance file")
        matrix, rows = covariance
        matrix.attrs[SOURCE] = Path(arguments.table).name
        yield Inputs(matrix, options, rows, knowledge)
        return
    named = "test" in chosen
    try:
        frame = read_table(arguments.table, **reading)
        suited = options if named else _suited(frame, options, as_score)
        yield Inputs(frame, suited, None, knowledge)
    except InputError as error:
        if not error.problems:
            raise
        problems = _problems(arguments.table, reading, options, named, as_score)
        if not problems:
            raise
        raise refusal(problems) from error


def truth_of(arguments: Namespace) -> Any:
    if arguments.truth is None:
        return None
    return read_dag(arguments.truth, format=arguments.truth_format)


def warn(notes: Iterable[str]) -> None:
    notes = list(notes)
    if notes:
        sys.stdout.flush()
        print(terminal.notes_text(notes), file=sys.stderr, flush=True)


def _knowledge(arguments: Namespace) -> Knowledge | None:
    if arguments.knowledge is None and not arguments.tier and not arguments.randomized:
        return None
    stated = Knowledge() if arguments.knowledge is None else read_knowledge(arguments.knowledge)
    if arguments.tier and stated.tiers:
        raise InputError(f"both --tier and {arguments.knowledge} give tiers", "Keep one of them.")
    tiers = arguments.tier or stated.tiers
    return replace(stated, tiers=tiers, randomized=arguments.randomized or ())


def _suited(frame: pd.DataFrame, options: FciOptions, as_score: bool) -> FciOptions:
    test, notes = pick_test(frame, as_score=as_score)
    frame.attrs[NOTES] += notes
    return replace(options, test=test)


def _problems(
    path: str, reading: dict[str, Any], options: FciOptions, named: bool, as_score: bool
) -> list[Problem]:
    """Apply each cause's remedy, and look again, until the table passes or no remedy is new."""
    problems: list[Problem] = []
    while True:
        remedied = with_remedies(reading, problems)
        changes = {name: remedied.pop(name) for name in vars(options) if name in remedied}
        try:
            frame = read_table(path, **remedied)
            changed = replace(options, **changes)
            if not named and "test" not in changes:
                changed = _suited(frame, changed, as_score)
            prepare(as_frame(frame), changed)
        except InputError as error:
            found = list(error.problems) or [Problem(str(error).removesuffix("."))]
        else:
            return problems
        if "missing" not in reading:
            found = [_with_usual_markers(problem, path, remedied) for problem in found]
        tried = with_remedies({}, problems)
        problems += [problem for problem in found if problem not in problems]
        if with_remedies({}, problems) == tried:
            return problems


def _with_usual_markers(problem: Problem, path: str, reading: dict[str, Any]) -> Problem:
    """--missing replaces the usual markers, so it must also name those that the file has."""
    if "missing" not in problem.remedy:
        return problem
    markers = problem.remedy["missing"]
    cells = read_table(path, **reading | {"missing": markers, "drop_missing": False})
    words = {
        str(cell)
        for _, column in cells.select_dtypes(exclude="number").items()
        for cell in column.unique()
        if pd.notna(cell)
    }
    usual = [marker for marker in MISSING if marker in words]
    return problem._replace(remedy={"missing": markers + usual})
