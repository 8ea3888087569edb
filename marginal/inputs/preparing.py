"""`prepare`: it arranges the rows, picks the test, and checks the table and the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import knowledge_notes
from pcalg_bridge.independence import CheckedTable, as_frame, checked_table, pick_test
from pcalg_bridge.session import constraints_for

from ..learners import Learner, Setup, learner_for
from ..resampling import Design
from ..rows import Arranged
from ..tables import CODE_ORDER, NOTES, SOURCE
from .advice import advising
from .arrangement import arranged
from .drawn import Truth, truth_for
from .measured import FollowUp, Measured, as_is_columns, check_references, measured
from .mending import mended
from .question import Question, checked_question
from .stated import Stated


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that an analysis starts from. Nothing checks it again.

    Attributes
    ----------
    frame, stated
        The table and what the user said of it, with any mends.
    rows, follow_up
        The table as it is analysed, with its clusters and lags; and any times to an event.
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
    follow_up: FollowUp | None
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

    def measured(self) -> Measured:
        """The rows as sizes take them."""
        return measured(self.rows, self.follow_up, self.stated, self.code_order)

    def read_otherwise(self, frame: pd.DataFrame | None = None, **changes: Any) -> Measured:
        """As `measured`, had the user given this `frame`, or said these other things."""
        stated = replace(self.stated, **changes)
        rows, follow_up = arranged(self.frame if frame is None else frame, stated)
        return measured(rows, follow_up, stated, self.code_order)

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
    kind, notes = learner_for(stated.learner), list(found_by_reader.get(NOTES, ()))
    options, stated = stated.all_options(), replace(stated, as_is=as_is_columns(frame, stated))
    if stated.mends and stated.n is None:
        frame, stated, mends = mended(frame, stated, kind.takes_a_test)
        notes += mends

    with advising(frame, stated):
        rows, follow_up = arranged(frame, stated)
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
        kind.check_flags(stated.chosen)
        if kind.takes_a_test:
            table = checked_table(rows.frame, options, stated.n, rows.structure)
        else:
            table = CheckedTable(rows.frame, options)
    learner = kind.set_up(table, setup, constraints_for(table, rows.knowledge))

    check_references(rows.variables, stated)
    question = checked_question(stated, table, learner.constraints)
    if question.exposure is not None and stated.exposure is None:  # The DAG's marks asked it.
        stated = replace(stated, exposure=question.exposure, outcome=question.outcome)
    notes += knowledge_notes(rows.knowledge, table.nodes)
    notes += () if question.dag is None else question.dag.notes
    truth = Truth()
    if stated.truth is not None:
        truth, truth_notes = truth_for(stated.truth, table.nodes, rows.structure.earlier)
        notes += truth_notes
    return Inputs(
        frame=frame,
        stated=stated,
        rows=rows,
        follow_up=follow_up,
        table=table,
        learner=learner,
        question=question,
        truth=truth,
        source=found_by_reader.get(SOURCE),
        code_order=found_by_reader.get(CODE_ORDER, {}),
        notes=tuple(notes),
    )
