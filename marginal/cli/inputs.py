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
from pcalg_bridge.errors import Problem, flags_for, refusal
from pcalg_bridge.independence import as_frame, pick_test, prepare

from ..results import text
from ..tables import MISSING, NOTES, SOURCE, read_covariance, read_leniently, read_table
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
    knowledge, selection = _knowledge(arguments), {"columns", "drop"} & set(reading)
    if {"header", "no_header"} <= set(reading):
        raise InputError("--header and --no-header contradict each other")
    if covariance := read_covariance(arguments.table, **{k: reading[k] for k in selection}):
        if unfit := sorted(set(reading) - selection - {"drop_missing"}):
            raise InputError(f"--{unfit[0].replace('_', '-')} does not apply to a covariance file")
        covariance[0].attrs[SOURCE] = Path(arguments.table).name
        yield Inputs(covariance[0], options, covariance[1], knowledge)
        return
    try:
        frame = read_table(arguments.table, **reading)
        yield Inputs(
            frame,
            options if "test" in chosen else _suited(frame, options, as_score),
            None,
            knowledge,
        )
    except InputError as error:
        if error.problems and (
            found := _problems(arguments.table, reading, options, "test" in chosen, as_score)
        ):
            raise refusal(found) from error
        raise


def truth_of(arguments: Namespace) -> Any:
    if arguments.truth is None:
        return None
    return read_dag(arguments.truth, format=arguments.truth_format)


def warn(notes: Iterable[str]) -> None:
    if notes := list(notes):
        sys.stdout.flush()
        print(text.notes_text(notes), file=sys.stderr, flush=True)


def _knowledge(arguments: Namespace) -> Knowledge | None:
    if arguments.knowledge is None:
        return Knowledge(arguments.tier) if arguments.tier else None
    stated = read_knowledge(arguments.knowledge)
    if arguments.tier and stated.tiers:
        raise InputError(f"both --tier and {arguments.knowledge} give tiers", "Keep one of them.")
    return replace(stated, tiers=arguments.tier or stated.tiers)


def _suited(frame: pd.DataFrame, options: FciOptions, as_score: bool) -> FciOptions:
    test, notes = pick_test(frame, as_score=as_score)
    frame.attrs[NOTES] += notes
    return replace(options, test=test)


def _problems(
    path: str, reading: dict[str, Any], options: FciOptions, named: bool, as_score: bool
) -> list[Problem]:
    """Settle each cause by its flag, and look again, until the table passes or no flag is new."""
    problems: list[Problem] = []
    while True:
        flags = flags_for(problems)
        more = {
            name: [*reading.get(name, ()), *map(kind, flags[f"--{name}"])]
            for name, kind in {"drop": str, "missing": str, "categorical": str, "skip": int}.items()
            if f"--{name}" in flags
        }
        if "--max-set-size" in flags:
            options = replace(options, max_set_size=int(flags["--max-set-size"][0]))
        if "--test" in flags:
            options, named = replace(options, test=flags["--test"][0]), True
        found: list[Problem] = []
        try:
            frame, found = read_leniently(path, **reading | more)
            prepare(as_frame(frame), options if named else _suited(frame, options, as_score))
        except InputError as error:
            found += error.problems or [Problem(str(error).removesuffix("."))]
        if "missing" not in reading:
            found = [_with_usual_markers(problem, path, reading | more) for problem in found]
        problems += [problem for problem in found if problem not in problems]
        if flags_for(problems) == flags:
            return problems


def _with_usual_markers(problem: Problem, path: str, reading: dict[str, Any]) -> Problem:
    """--missing replaces the usual markers, so it must also name those that the file has."""
    if problem.flag != "--missing":
        return problem
    cells = read_leniently(path, **reading | {"missing": problem.values, "drop_missing": False})[0]
    words = {
        str(cell)
        for _, column in cells.select_dtypes(exclude="number").items()
        for cell in column.unique()
        if pd.notna(cell)
    }
    return problem._replace(values=(*problem.values, *(m for m in MISSING if m in words)))
