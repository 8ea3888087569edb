"""Which pairs and notes every view lists, and in what order. It reads verdicts, and makes none."""

import numpy as np

from ..ancestry import ANCESTRAL
from ..claims import MOSTLY, OPEN, VERDICTS
from ..notes import Note, Reach
from ..results import Findings

MOST_LINKS = 6  # That a view names.
_FIRM = ("known cause", "likely cause", "stable cause")
Pair = tuple[int, int]


def verdict(result: Findings, i: int, j: int) -> str:
    return VERDICTS[result.verdicts.item(i, j)]


def is_firm(result: Findings, i: int, j: int) -> bool:
    return verdict(result, i, j) in _FIRM


def with_verdict(result: Findings, *verdicts: str) -> list[Pair]:
    """The pairs that have one of these verdicts, in the order of ``claims``."""
    return result.claims_where(np.isin(result.verdicts, list(map(VERDICTS.index, verdicts))))


def is_unclear(result: Findings, i: int, j: int) -> bool:
    """Whether its size may be none at all. Such a claim is no finding, however probable."""
    row = result.clearest_effect(i, j)
    return row is not None and row.has_figure and not row.sign


def has_an_order(result: Findings, i: int, j: int) -> bool:
    """Whether knowledge or time rules out the reverse."""
    return bool(result.main.settled[j, i] < 0)


def is_backed(result: Findings, i: int, j: int) -> bool:
    """Whether FCI calls it a cause in most resamples, and in its full graph too."""
    if not result.has_model or result.randomized[i] or result.main.settled[i, j]:
        return False
    in_full = result.relations.matrix.item(i, j) == ANCESTRAL
    return in_full and result.probability[i, j] >= OPEN and not result.assumes_no_confounder[i, j]


def firm_claims(result: Findings) -> list[Pair]:
    """Those that the headline counts."""
    pairs = with_verdict(result, "likely cause", "stable cause")
    return [pair for pair in pairs if not is_unclear(result, *pair)]


def firm_claims_by_name(result: Findings) -> list[tuple[str, str]]:
    """The `firm_claims`, by the names of their variables."""
    return [(result.pag.nodes[i], result.pag.nodes[j]) for i, j in firm_claims(result)]


def listed_claims(result: Findings) -> list[Pair]:
    """The firm claims, and those that are more likely true than not and have a known order."""
    firm, lesser = ("likely cause", "stable cause"), ("possible cause", "leans to a cause")
    pairs = with_verdict(result, *firm, *lesser)
    pairs = [pair for pair in pairs if is_firm(result, *pair) or has_an_order(result, *pair)]
    return [pair for pair in pairs if not is_unclear(result, *pair)]


def through(result: Findings, i: int, j: int) -> list[int]:
    """The variables by way of which i causes j, if no learner mostly joins the two."""
    if result.randomized[i] or any(run.edge_stability[i, j] >= MOSTLY for run in result.runs):
        return []
    is_cause = result.verdicts < VERDICTS.index("open")
    between = is_cause[i] & is_cause[:, j]
    last_steps = between & result.linked[:, j]
    return np.flatnonzero(last_steps if last_steps.any() else between).tolist()


def has_learned_pairs(result: Findings) -> bool:
    """Whether any claim is left to the learners, by knowledge and by randomisation."""
    return bool((result.is_claim & (result.main.settled == 0))[~result.randomized].any())


def trial_pairs(result: Findings) -> list[Pair]:
    """Each randomised column with each column that followed it, whatever the verdict."""
    pairs = result.claims_where(result.randomized[:, None] & (result.main.settled >= 0))
    return sorted(  # One whose size is in doubt has no probability, and may matter most.
        (pair for pair in pairs if pair in result.effects_by_pair),
        key=lambda pair: (not is_on_outcome(result, pair), not np.isnan(result.probability[pair])),
    )


def answered_pairs(result: Findings) -> list[Pair]:
    """Those of a question, or else of a trial. With any, the summary is about them alone."""
    return asked_pairs(result) or trial_pairs(result)


def effects_allowed_for(result: Findings) -> int:
    """For how many of a trial's effects its probabilities were lowered; 0 if they were not."""
    outcome = result.main.settings.outcome
    unnamed = sum(result.pag.nodes[j] != outcome for _, j in trial_pairs(result))
    return unnamed if unnamed > 1 and result.answered.robust else 0


def open_links(result: Findings) -> list[Pair]:
    """The linked pairs that could be a cause and have no listed claim, the firmest links first.

    Those of the outcome lead. A pair's first variable is its likelier cause.
    """
    claimed = result.matrix_of([*listed_claims(result), *asked_pairs(result)])
    claimed |= result.main.settled == ANCESTRAL
    could_be = result.is_claim & (result.main.settled == 0) & ~result.randomized[:, None]
    pairs: dict[frozenset[int], Pair] = {}
    for pair in result.claims_where(result.linked & could_be & ~claimed & ~claimed.T):
        pairs.setdefault(frozenset(pair), pair)
    firmness = np.where(result.missed_links, np.inf, np.nan_to_num(result.main.edge_stability))
    return sorted(
        pairs.values(), key=lambda pair: (not is_on_outcome(result, pair), -firmness[pair])
    )


def asked_pairs(result: Findings) -> list[Pair]:
    """The exposure with the outcome, if there is a question."""
    asked = result.question
    return [] if asked is None else [result.pair(asked.exposure, asked.outcome)]


def notes_on_a_size(result: Findings, i: int, j: int) -> list[Note]:
    """Those on the pair, and those on the cells of a column that its size is adjusted for."""
    row = result.clearest_effect(i, j)
    adjusted = {result.column_and_lag(name)[0] for name in row.adjusted_for} if row else set()
    on_the_pair = result.notes_on(i, j)
    return [
        note
        for note in result.notes
        if note in on_the_pair or (note.reach is Reach.EITHER and adjusted & set(note.columns))
    ]


def is_on_the_table(note: Note) -> bool:
    return note.reach in (Reach.ANSWER, Reach.EVERY)


def leading_notes(result: Findings) -> list[Note]:
    """Those that are shown with the answer: on the whole table, or on a pair that is listed."""
    shown = [*listed_claims(result), *open_links(result)[:MOST_LINKS]]
    touching = {note for pair in shown for note in result.notes_on(*pair)}
    for pair in [*asked_pairs(result), *trial_pairs(result)]:
        touching.update(notes_on_a_size(result, *pair))
    touching.update(result.first_warnings)
    return [
        note
        for note in result.notes
        if is_on_the_table(note) or note in touching or note.kind == "hidden factors"
    ]


def is_on_outcome(result: Findings, pair: Pair) -> bool:
    return result.pag.nodes[pair[1]] == result.main.settings.outcome
