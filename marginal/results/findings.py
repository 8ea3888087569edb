"""What an analysis holds: the value that storage, the prose, the report and the plots read."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pcalg_bridge import PAG, InputError, Knowledge
from pcalg_bridge.common import with_nearest
from pcalg_bridge.graphs import WRITERS
from pcalg_bridge.independence import untested_note
from pcalg_bridge.session import version_notes

from ..ancestry import NON_ANCESTRAL, Relations, validity_notes
from ..claims import Answers, assumes_no_confounder, fails_the_truth, linked, missed_links, verdicts
from ..dag import DagCheck
from ..effects import Effect, Estimates, bears_on_a_trial, clearest
from ..engine import Evidence
from ..learners import Settings
from ..notes import Note, Reach, as_note
from ..resampling import Fit
from ..rows import lagged_name
from ..scores import BASELINE, KINDS, Accuracy, Run, ranked_pairs, read_only

_BEFORE_THE_ANSWER = ("unknown randomised name", "doubtful randomisation")
_FEW_FAILURES = 0.05


class Verdicts(NamedTuple):
    """`Findings.verdicts` and `Findings.assumes_no_confounder`, as a file holds them."""

    places: np.ndarray
    assumes_no_confounder: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The fields are what is stored. Everything else is derived from them, mostly by `main`.

    Attributes
    ----------
    fits, rows, settings, versions, verification, confirmed, knowledge
        As in `Analysis`.
    data_notes
        What was left out of the table, and signs that it does not suit the test.
    abs_correlation, truth
        The baseline, and true ancestry if it is known, as matrices in the order of ``pag.nodes``.
    evidence
        The tests, votes and rules behind the full PAG.
    reordered
        Fits of the full table with its columns in other orders.
    unaided
        With knowledge: the full fit and the ranking's resamples, made again without it.
    source, date
        The name of the table's file, and the day of the analysis.
    truth_covers
        Which columns the truth covers; None for all.
    first_format
        Whether it was stored in format 1, whose ranking keeps its columns and its order.
    second
        The run of the score search beside FCI, where one could run.
    answers
        The probabilities and the effects; None in a result from before format 3.
    checked_dag
        The user's DAG, and what the table says of it.
    saved_verdicts
        Those of a stored result, which stand whatever today's rules say; None for a new one.
    """

    fits: tuple[Fit, ...]
    rows: int
    settings: dict[str, Any]
    versions: dict[str, str]
    verification: dict[str, int]
    data_notes: tuple[str, ...]
    abs_correlation: np.ndarray
    truth: np.ndarray | None
    knowledge: Knowledge | None = None
    evidence: Evidence | None = None
    reordered: tuple[Fit, ...] = ()
    unaided: tuple[Fit, ...] = ()
    source: str | None = None
    date: str | None = None
    confirmed: bool | None = None
    truth_covers: np.ndarray | None = None
    first_format: bool = False
    second: Run | None = None
    answers: Answers | None = None
    checked_dag: DagCheck | None = None
    saved_verdicts: Verdicts | None = None

    def __post_init__(self) -> None:
        for name in ("abs_correlation", "truth", "truth_covers"):
            given = getattr(self, name)
            if given is not None:
                object.__setattr__(self, name, read_only(np.array(given)))

    @cached_property
    def main(self) -> Run:
        return Run(self.fits, Settings.from_dict(self.settings), self.knowledge, self.reordered)

    @property
    def runs(self) -> list[Run]:
        """One for each learner."""
        return [self.main] if self.second is None else [self.main, self.second]

    @cached_property
    def relations(self) -> Relations:
        """The claims of the full PAG."""
        return self.main.relations

    @cached_property
    def pag(self) -> PAG:
        """The PAG of the full table."""
        return self.main.pag

    @cached_property
    def score(self) -> np.ndarray:
        """The ranking's score, with a row per cause and a column per effect."""
        return self.main.score

    @property
    def scores(self) -> dict[str, np.ndarray]:
        """Every score of the ranking by its column's name, with the baseline."""
        return self.main.scores | {BASELINE: self.abs_correlation}

    @cached_property
    def ranked_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return ranked_pairs(self.main, self.abs_correlation, self.first_format)

    @cached_property
    def answered(self) -> Answers:
        """`answers`, or empty ones."""
        why = "the result is from a release that gave none"
        return self.answers or Answers(np.full(self.score.shape, np.nan), withheld=why)

    @cached_property
    def probability(self) -> np.ndarray:
        """That the row's variable is a cause of the column's; NaN where there is none."""
        return self.answered.probability

    @cached_property
    def has_model(self) -> bool:
        return self.answered.withheld is None

    @cached_property
    def verdicts(self) -> np.ndarray:
        """Each pair's place in ``claims.VERDICTS``."""
        if self.saved_verdicts is not None:
            return read_only(self.saved_verdicts.places)
        second = self.second if self.has_model else None
        doubted = self.matrix_of(self.pair(*pair) for pair in self.answered.doubted)
        return verdicts(self.main, second, self.probability, self.missed_links, doubted)

    @cached_property
    def linked(self) -> np.ndarray:
        """The pairs that stay dependent, whatever else is held fixed."""
        return linked(self.main, self.missed_links)

    @cached_property
    def missed_links(self) -> np.ndarray:
        """The linked pairs that the tests miss, since the link is no straight line."""
        return read_only(missed_links(self.main, map(as_note, self.data_notes)))

    @cached_property
    def assumes_no_confounder(self) -> np.ndarray:
        if self.saved_verdicts is not None:
            return read_only(self.saved_verdicts.assumes_no_confounder)
        return assumes_no_confounder(self.main, self.probability)

    @property
    def columns(self) -> list[str]:
        """Each variable's column of the user's table. With lags, several share one."""
        return self.main.columns

    @property
    def lags(self) -> np.ndarray:
        """How many steps earlier each variable is."""
        return self.main.lags

    @cached_property
    def lagged_columns(self) -> set[str]:
        """Those that have earlier copies."""
        return set(itertools.compress(self.columns, self.lags))

    def column_and_lag(self, name: str) -> tuple[str, int]:
        """Of a variable, or of a still earlier copy that a size is adjusted for."""
        if name in self.pag.nodes:
            place = self.pag.nodes.index(name)
            return self.columns[place], int(self.lags[place])
        further_back = range(self.lags.max() + 1, 2 * self.lags.max() + 1)
        copies = itertools.product(self.columns, further_back)
        return next((copy for copy in copies if lagged_name(*copy) == name), (name, 0))

    @property
    def is_claim(self) -> np.ndarray:
        """The pairs of ``claims``. With lags, that leaves out a column's own past and future."""
        return self.main.is_claim

    @property
    def question(self) -> Estimates | None:
        """The effect of the exposure on the outcome, if it was asked for."""
        return self.answered.estimates

    @cached_property
    def claim_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """As `ranked_pairs`, but the most probable first. The outcome's causes still lead."""
        causes, effects = (side[self.is_claim[self.ranked_pairs]] for side in self.ranked_pairs)
        keys = [-self.probability[causes, effects]]
        if self.main.settings.outcome is not None:
            keys.append(effects != self.main.nodes.index(self.main.settings.outcome))
        order = np.lexsort(keys)  # It is stable, and puts NaN last.
        return read_only(causes[order]), read_only(effects[order])

    def claims_where(self, wanted: np.ndarray) -> list[tuple[int, int]]:
        """The pairs at which a matrix is true, in the order of `claim_pairs`."""
        causes, effects = (side[wanted[self.claim_pairs]].tolist() for side in self.claim_pairs)
        return list(zip(causes, effects, strict=True))

    def matrix_of(self, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
        """True at each of `pairs`."""
        matrix = np.zeros(self.score.shape, bool)
        for pair in pairs:
            matrix[pair] = True
        return matrix

    @cached_property
    def effects_by_pair(self) -> dict[tuple[int, int], tuple[Effect, ...]]:
        found: dict[tuple[int, int], tuple[Effect, ...]] = {}
        for row in self.answered.effects:
            pair = self.pair(row.cause, row.effect)
            found[pair] = (*found.get(pair, ()), row)
        return found

    def clearest_effect(self, i: int, j: int) -> Effect | None:
        """The pair's row whose interval is farthest from 0; None if it has no row."""
        rows = self.effects_by_pair.get((i, j))
        return clearest(rows) if rows else None

    @cached_property
    def signs(self) -> np.ndarray:
        """1 where more of a cause raises its effect, -1 where it lowers it, and otherwise 0.

        A pair with a category has 0, since its sign depends on which levels are compared.
        """
        signs = np.zeros(self.score.shape, np.int8)
        for pair, (row, *_) in self.effects_by_pair.items():
            signs[pair] = 0 if row.has_levels or row.is_ratio else row.sign
        return read_only(signs)

    @cached_property
    def randomized(self) -> np.ndarray:
        """Which variables are randomised."""
        known = self.main.constraints
        return np.zeros(len(self.score), bool) if known is None else known.randomized

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """The scores against the truth; None without one."""
        if self.truth is None:
            return None
        ranked = f"{self.main.settings.ranked_by}_signed"
        rankings = self.scores | ({"probability": self.probability} if self.has_model else {})
        return Accuracy(rankings, ranked, self.truth, self.truth_covers, self.main.settled)

    @property
    def fails_the_truth(self) -> bool:
        return self.accuracy is not None and fails_the_truth(self.accuracy, self.probability)

    @cached_property
    def backward_claims(self) -> tuple[int, int, int]:
        """How often the `unaided` resamples claim a cause against the knowledge.

        Also how often they claim one either way where it rules out just one, and how many they are.
        """
        counts = Run(self.unaided, self.main.settings).ranked
        same_time = self.lags[:, None] == self.lags  # They too are told the order of the lags.
        ruled_out = (self.main.settled == NON_ANCESTRAL) & same_time
        backward = ruled_out & ~ruled_out.T
        wrong, right = (int(counts.ancestral[cells].sum()) for cells in (backward, backward.T))
        return wrong, wrong + right, counts.fits

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Everything that a reader should know, the most harmful first. Each is a string."""
        notes = list(self.data_notes)
        notes += [Note("learner's assumption", caveat) for caveat in self.main.learner.caveats]
        notes += [*self.answered.notes, *self._failure_notes()]
        skipped = sum(fit.skipped_tests for fit in self.fits)
        if skipped:
            notes.append(untested_note(skipped, self.settings["options"]))
        notes += version_notes(self.versions)
        notes += validity_notes(self.relations, self.main.constraints)
        if self.accuracy is not None and not self.accuracy.has_a_cause:
            notes.append("The true DAG has no cause among the columns, so there is no AUC.")
        try:
            WRITERS["dagitty"](self.pag)
        except InputError as error:
            notes.append(f"graph.dagitty is not saved, since {error.cause}.")
        return tuple(sorted(map(as_note, dict.fromkeys(notes)), key=lambda note: note.rank))

    @property
    def first_warnings(self) -> tuple[Note, ...]:
        """Those of `notes` that must be read even before the answer."""
        is_of_claims = self.question is None and not self.randomized.any()
        kinds = (*_BEFORE_THE_ANSWER, *["open doubt"] * is_of_claims)
        return tuple(note for note in self.notes if note.kind in kinds)

    def notes_on(self, i: int, j: int) -> list[Note]:
        """Those that concern this pair in particular, and not the whole table."""
        as_variables = (self.pag.nodes[i], self.pag.nodes[j])
        as_columns = (self.columns[i], self.columns[j])
        notes = [
            note
            for note in self._notes_on_some_pairs
            if note.touches(*as_variables) or note.touches(*as_columns)
        ]
        return list(filter(bears_on_a_trial, notes)) if self.randomized[i] else notes

    @cached_property
    def _notes_on_some_pairs(self) -> list[Note]:
        on_no_pair = (Reach.ANSWER, Reach.EVERY, Reach.NONE)
        return [note for note in self.notes if note.reach not in on_no_pair]

    def pair(self, first: object, second: object) -> tuple[int, int]:
        """The numbers of two variables. A column that is labelled 3 has the name "3"."""
        nodes, names = self.pag.nodes, (str(first), str(second))
        unknown = [name for name in names if name not in nodes]
        if unknown:
            raise InputError(f"the analysis has no variable {with_nearest(unknown, nodes)}")
        if names[0] == names[1]:
            raise InputError(f"a pair needs two different variables, not {names[0]!r} twice")
        return nodes.index(names[0]), nodes.index(names[1])

    def _failure_notes(self) -> list[Note]:
        groups = {f"{kind} fits": self.main.of_kind(kind) for kind in KINDS}
        groups["fits in other column orders"] = list(self.reordered)
        groups["fits without the knowledge"] = list(self.unaided)
        if self.second is not None:
            groups["fits of the score search"] = list(self.second.fits)
        notes: list[Note] = []
        for name, fits in groups.items():
            causes = Counter(fit.error for fit in fits if fit.error)
            if causes:
                cause, times = causes.most_common(1)[0]
                failed = f"{causes.total()} of {len(fits)} {name} failed and count in no score."
                is_said = any(note.kind == "failed fits" for note in notes)
                is_few = causes.total() <= _FEW_FAILURES * len(fits)
                kind = "detail" if is_said or is_few else "failed fits"
                notes.append(Note(kind, f"{failed} The commonest cause ({times}): {cause}", failed))
        return notes
