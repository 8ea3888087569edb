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
from ..tables import NOTES, SOURCE, read_covariance, read_table
from .flags import DEFAULT_TIME_LIMIT, given

_FOR_COVARIANCES = ("columns", "drop", "decimal", "encoding")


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
    if "header" in reading and "no_header" in reading:
        raise InputError("--header and --no-header contradict each other")
    applying = {name: reading[name] for name in _FOR_COVARIANCES if name in reading}
    covariance = read_covariance(arguments.table, **applying)
    if covariance is not None:
        unfit = sorted(set(reading) - set(applying) - {"drop_missing"})
        if unfit:
            raise InputError(f"--{unfit[0].replace('_', '-')} does not apply to a covariance file")
        matrix = covariance.correlations
        matrix.attrs = {SOURCE: Path(arguments.table).name, NOTES: covariance.notes}
        yield Inputs(matrix, options, covariance.rows, _knowledge(arguments, covariance.knowledge))
        return
    knowledge, named = _knowledge(arguments), "test" in chosen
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


def _knowledge(arguments: Namespace, in_table: Knowledge | None = None) -> Knowledge | None:
    """`in_table` is the block that a covariance file may end in."""
    stated, source = in_table, arguments.table
    if arguments.knowledge is not None:
        if in_table is not None:
            raise InputError(f"both --knowledge and {source} give knowledge", "Keep one of them.")
        stated, source = read_knowledge(arguments.knowledge), arguments.knowledge
    if not arguments.tier and not arguments.randomized:
        return stated
    stated = stated or Knowledge()
    if arguments.tier and stated.tiers:
        raise InputError(f"both --tier and {source} give tiers", "Keep one of them.")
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
        tried = with_remedies({}, problems)
        problems += [problem for problem in found if problem not in problems]
        if with_remedies({}, problems) == tried:
            return problems
