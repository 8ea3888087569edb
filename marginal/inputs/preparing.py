"""`prepare`: it arranges the rows, picks the test, and checks the table and the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import knowledge_notes, truth_for
from pcalg_bridge.independence import CheckedTable, as_frame, checked_table, pick_test
from pcalg_bridge.session import constraints_for

from ..learners import Learner, Setup, learner_for
from ..resampling import Design
from ..rows import Arranged, arrange
from ..tables import CODE_ORDER, NOTES, SOURCE
from .advice import advising
from .question import Question, checked_question
from .stated import Stated
from .weights import weighed, with_a_weight


class Truth(NamedTuple):
    """A true DAG's ancestry among the variables, and which of them it covers; None for all."""

    ancestry: np.ndarray | None = None
    covers: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that an analysis starts from. Nothing checks it again.

    Attributes
    ----------
    frame, stated
        The table as it was given, and what the user said of it.
    rows
        The table as it is analysed, with its clusters and lags.
    table, learner
        Those rows with their test, and what will turn a sample of them into a PAG.
    source, code_order
        From the reader: the file's name, and the labels of a Stata or SPSS file in its own order.
    notes
        What was found in reading and arranging the table, and how the rest was understood.
    """

    frame: pd.DataFrame
    stated: Stated
    rows: Arranged
    table: CheckedTable
    learner: Learner
    question: Question
    truth: Truth
    source: str | None
    code_order: Mapping[str, Sequence[str]]
    notes: tuple[str, ...]

    @property
    def knowledge(self) -> Knowledge | None:
        """In the names of the analysed variables, and with the order in time."""
        return self.rows.knowledge

    def design(self, **resampling: Any) -> Design:
        """How the learner will resample the table. The keywords are those of `Design.checked`."""
        is_a_question = self.question.exposure is not None
        design = Design.checked(
            self.table, self.learner, two_columns_suffice=is_a_question, **resampling
        )
        return replace(design, on_rows=self.rows.recorded)


def prepare(data: Any, stated: Stated | None = None) -> Inputs:
    """Check a table and what is `stated` of it. A refusal gives remedies that fit the study."""
    frame, stated = as_frame(data), stated or Stated()
    found_by_reader = frame.attrs  # A DataFrame has no other place for them. They end here.
    knowledge, options = stated.all_knowledge(), stated.all_options()
    kind, notes = learner_for(stated.learner), list(found_by_reader.get(NOTES, ()))

    with advising(frame, stated):
        rows = _arranged(frame, knowledge, stated)
        notes += rows.notes
        if kind.takes_a_test and not stated.names_the_test and stated.n is None:
            test, why = pick_test(
                rows.variables,
                as_score=kind.needs_correlations,
                dependent_rows=not rows.structure.independent,
            )
            options, notes = replace(options, test=test), notes + why
        setup = Setup(stated.learner, stated.engine, stated.rule, rows.knowledge, stated.n)
        options = kind.own_options(options, setup, rows.structure)
        if kind.takes_a_test:
            table = checked_table(rows.frame, options, stated.n, rows.structure)
        else:
            table = CheckedTable(rows.frame, options)
    learner = kind.set_up(table, setup, constraints_for(table, rows.knowledge))

    question = checked_question(stated, table, learner.constraints)
    notes += knowledge_notes(rows.knowledge, table.nodes)
    notes += () if question.dag is None else question.dag.notes
    truth = Truth()
    if stated.truth is not None:
        rows.check_truth(stated.truth)
        ancestry, covers, truth_notes = truth_for(stated.truth, table.nodes)
        truth, notes = Truth(ancestry, None if covers.all() else covers), notes + truth_notes
    return Inputs(
        frame=frame,
        stated=stated,
        rows=rows,
        table=table,
        learner=learner,
        question=question,
        truth=truth,
        source=found_by_reader.get(SOURCE),
        code_order=found_by_reader.get(CODE_ORDER, {}),
        notes=tuple(notes),
    )


def _arranged(frame: pd.DataFrame, knowledge: Knowledge | None, stated: Stated) -> Arranged:
    if stated.weights is None:
        return arrange(
            frame, knowledge, cluster=stated.cluster, time=stated.time, lags=stated.lags, n=stated.n
        )
    frame, notes = with_a_weight(frame, stated)
    return weighed(arrange(frame, knowledge, cluster=stated.cluster), str(stated.weights), notes)
