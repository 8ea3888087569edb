"""From a command's flags to its table, options, knowledge and truth."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pcalg_bridge import FciOptions, InputError, Knowledge, read_dag, read_knowledge
from pcalg_bridge.errors import Problem, refusal, with_remedies
from pcalg_bridge.independence import as_frame, pick_test, prepare

from ..rows import advised, arrange
from ..tables import NOTES, SOURCE, read_covariance, read_table
from ..views import terminal
from .flags import DEFAULT_TIME_LIMIT, given

_FOR_COVARIANCES = ("columns", "drop", "decimal", "encoding")
_ROW_COLUMNS = ("cluster", "time")
_ROW_FLAGS = (*_ROW_COLUMNS, "lags")


class Inputs(NamedTuple):
    frame: pd.DataFrame
    options: FciOptions
    n: int | None  # The rows behind a covariance file.
    knowledge: Knowledge | None


@contextmanager
def inputs_of(
    arguments: Namespace, *, as_score: bool = False, asked: Sequence[str] = ()
) -> Iterator[Inputs]:
    """If the table is refused, here or in the block, the error gives every cause at once.

    `asked` names the columns that the question is about, which it will not advise dropping.
    """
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
    knowledge, named, rows = _knowledge(arguments), "test" in chosen, rows_of(arguments)
    keys = {name: rows[name] for name in _ROW_COLUMNS if name in rows}
    try:
        frame = read_table(arguments.table, **reading, **keys)
        suited = options if named else _suited(frame, options, as_score, rows)
        yield Inputs(frame, suited, None, knowledge)
    except InputError as error:
        if not error.problems:
            raise
        problems = _Attempt(
            path=arguments.table,
            reading=reading | rows,
            options=options,
            picks_test=not named,
            as_score=as_score,
            knowledge=knowledge,
            asked=asked,
            takes_rows="cluster" in arguments,
        ).problems()
        if not problems:
            raise
        raise refusal(problems) from error


def rows_of(arguments: Namespace) -> dict[str, Any]:
    """Those of --cluster, --time and --lags that were given."""
    return {
        name: vars(arguments)[name] for name in _ROW_FLAGS if vars(arguments).get(name) is not None
    }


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


def _suited(
    frame: pd.DataFrame, options: FciOptions, as_score: bool, rows: Mapping[str, Any]
) -> FciOptions:
    keys = [rows[name] for name in _ROW_COLUMNS if name in rows]
    test, notes = pick_test(frame.drop(columns=keys), as_score=as_score, dependent_rows=bool(rows))
    frame.attrs[NOTES] += notes
    return replace(options, test=test)


class _Attempt(NamedTuple):
    """What a command was asked to do with its table."""

    path: str
    reading: dict[str, Any]  # Arguments of `read_table`, and `lags`.
    options: FciOptions
    picks_test: bool
    as_score: bool
    knowledge: Knowledge | None
    asked: Sequence[str]
    takes_rows: bool  # Whether the command has --cluster and --time.

    def problems(self) -> list[Problem]:
        """Apply each cause's remedy, and look again, until the table passes or no remedy is new."""
        problems: list[Problem] = []
        while True:
            tried = with_remedies({}, problems)
            problems += [each for each in self._problems_after(problems) if each not in problems]
            if with_remedies({}, problems) == tried:
                return problems

    def _problems_after(self, settled: list[Problem]) -> list[Problem]:
        reading = with_remedies(self.reading, settled)
        changes = {name: reading.pop(name) for name in vars(self.options) if name in reading}
        rows = {name: reading[name] for name in _ROW_FLAGS if name in reading}
        reading.pop("lags", None)
        frame = pd.DataFrame()
        try:
            frame = read_table(self.path, **reading)
            options = replace(self.options, **changes)
            if self.picks_test and "test" not in changes:
                options = _suited(frame, options, self.as_score, rows)
            arranged = arrange(as_frame(frame), **rows)
            prepare(arranged.frame, options, None, arranged.structure)
        except InputError as error:
            found = list(error.problems) or [Problem(str(error).removesuffix("."))]
            keys = {name: rows.get(name) for name in _ROW_COLUMNS}
            found = advised(found, frame, self.knowledge, self.asked, **keys)
            return found if self.takes_rows else list(map(_dropping_instead, found))
        return []


def _dropping_instead(problem: Problem) -> Problem:
    """For a command that has no --cluster or --time."""
    names = [problem.remedy[flag] for flag in _ROW_COLUMNS if flag in problem.remedy]
    if not names:
        return problem
    return problem._replace(remedy={"drop": [*problem.remedy.get("drop", ()), *names]})
