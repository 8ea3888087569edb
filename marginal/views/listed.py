"""Which pairs and notes every view lists, and in what order. It reads verdicts, and makes none."""

import numpy as np

from pcalg_bridge.notes import Note, Reach

from ..claims import VERDICTS
from ..results import Findings

MOST_LINKS = 6  # That a view names.
_FIRM = ("known cause", "likely cause", "stable cause")
Pair = tuple[int, int]


def verdict(result: Findings, i: int, j: int) -> str:
    return VERDICTS[result.verdicts[i, j]]


def is_firm(result: Findings, i: int, j: int) -> bool:
    return verdict(result, i, j) in _FIRM


def with_verdict(result: Findings, *verdicts: str) -> list[Pair]:
    """The pairs that have one of these verdicts, in the order of ``claims``."""
    causes, effects = result.claim_pairs
    kept = np.isin(result.verdicts[causes, effects], [VERDICTS.index(each) for each in verdicts])
    return list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))


def firm_claims(result: Findings) -> list[Pair]:
    """Those that the headline counts."""
    return with_verdict(result, "likely cause", "stable cause")


def firm_claims_by_name(result: Findings) -> list[tuple[str, str]]:
    """The `firm_claims`, by the names of their variables."""
    return [(result.pag.nodes[i], result.pag.nodes[j]) for i, j in firm_claims(result)]


def listed_claims(result: Findings) -> list[Pair]:
    """The firm claims, and those that are more likely true than not."""
    return with_verdict(
        result, "likely cause", "stable cause", "possible cause", "leans to a cause"
    )


def has_learned_pairs(result: Findings) -> bool:
    """Whether any claim is left to the learners, by knowledge and by randomisation."""
    return bool((result.is_claim & (result.main.settled == 0))[~result.randomized].any())


def trial_pairs(result: Findings) -> list[Pair]:
    """Each randomised column with each column that followed it, whatever the verdict."""
    causes, effects = result.claim_pairs
    kept = result.randomized[causes] & (result.main.settled[causes, effects] >= 0)
    pairs = zip(causes[kept].tolist(), effects[kept].tolist(), strict=True)
    return sorted(  # One whose size is in doubt has no probability, and may matter most.
        (pair for pair in pairs if pair in result.effects_by_pair),
        key=lambda pair: (not is_on_outcome(result, pair), not np.isnan(result.probability[pair])),
    )


def effects_allowed_for(result: Findings) -> int:
    """For how many of a trial's effects its probabilities were lowered; 0 if they were not."""
    outcome = result.main.settings.outcome
    unnamed = sum(result.pag.nodes[j] != outcome for _, j in trial_pairs(result))
    return unnamed if unnamed > 1 and result.answers is not None and result.answers.robust else 0


def open_links(result: Findings) -> list[Pair]:
    """The linked pairs that could be a cause and have no listed claim, the firmest links first.

    Those of the outcome lead. A pair's first variable is its likelier cause.
    """
    claimed = result.verdicts < VERDICTS.index("open")
    could_be = result.is_claim & (result.main.settled == 0) & ~result.randomized[:, None]
    is_open = result.linked & could_be & ~claimed & ~claimed.T
    causes, effects = (side[is_open[result.claim_pairs]] for side in result.claim_pairs)
    pairs: dict[frozenset[int], Pair] = {}
    for pair in zip(causes.tolist(), effects.tolist(), strict=True):
        pairs.setdefault(frozenset(pair), pair)
    firmness = np.where(result.missed_links, np.inf, np.nan_to_num(result.main.edge_stability))
    return sorted(
        pairs.values(), key=lambda pair: (not is_on_outcome(result, pair), -firmness[pair])
    )


def leading_notes(result: Findings) -> list[Note]:
    """Those that are shown with the answer: on the whole table, or on a pair that is listed."""
    shown = [*listed_claims(result), *trial_pairs(result), *open_links(result)[:MOST_LINKS]]
    if result.question is not None:
        shown.append(result.pair(result.question.exposure, result.question.outcome))
    touching = {note for pair in shown for note in result.notes_on(*pair)}
    touching |= set(result.first_warnings)
    on_the_table = (Reach.ANSWER, Reach.EVERY)
    return [note for note in result.notes if note.reach in on_the_table or note in touching]


def is_on_outcome(result: Findings, pair: Pair) -> bool:
    return result.pag.nodes[pair[1]] == result.main.settings.outcome
