"""One verdict for each ordered pair: by its probability, or else by the ranking's score."""

from collections.abc import Iterable

import numpy as np

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from ..notes import Note
from ..scores import Accuracy, Run, read_only

LIKELY, POSSIBLE, OPEN = 0.8, 0.5, 0.2  # The least probability for each verdict.
# From the firmest cause to the firmest absence of one. A result has "likely" and "possible" causes
# if it has probabilities, and otherwise "stable" ones and those that it "leans to".
VERDICTS = (
    "known cause",
    "likely cause",
    "stable cause",
    "possible cause",
    "leans to a cause",
    "open",
    "no sign of a cause",
    "ruled out",
    "not assessed",
)
MOSTLY = 0.5  # A share of resamples.
LEANING = 0.2  # The least score that leans to a cause.


def verdicts(
    run: Run,
    second: Run | None,
    probability: np.ndarray,
    missed_links: np.ndarray,
    doubted: np.ndarray,
) -> np.ndarray:
    """Each pair's place in `VERDICTS`. The first case that holds decides.

    The tests cannot see `missed_links`, so their silence on those pairs means nothing.
    """
    score, (low, high) = run.score, run.interval
    direction_open = probability < 2 * probability.T
    leans = (score >= LEANING) & (low > 0)
    cases = [
        ("known cause", run.settled == ANCESTRAL),
        ("ruled out", run.settled == NON_ANCESTRAL),
        ("open", doubted),
        ("likely cause", probability >= LIKELY),
        ("possible cause", (probability >= POSSIBLE) & ~direction_open),
        ("open", (probability >= OPEN) | _has_a_sign(run, second, probability)),
        ("open", missed_links & (probability < OPEN)),
        ("no sign of a cause", probability < OPEN),
        ("not assessed", np.isnan(score)),
        ("stable cause", run.stable == ANCESTRAL),
        ("leans to a cause", leans & ~leans.T),
        ("no sign of a cause", (score <= -LEANING) & (high < 0) & ~missed_links),
    ]
    places = [VERDICTS.index(verdict) for verdict, _ in cases]
    return read_only(np.select([holds for _, holds in cases], places, VERDICTS.index("open")))


def assumes_no_confounder(run: Run, probability: np.ndarray) -> np.ndarray:
    """The learned claims that may be true, and that FCI, which allows for one, does not back."""
    assumes = (probability >= OPEN) & (run.settled == 0) & ~backed_by_fci(run)
    if run.constraints is not None:
        assumes[run.constraints.randomized] = False
    return read_only(assumes)


def _has_a_sign(run: Run, second: Run | None, probability: np.ndarray) -> np.ndarray:
    """Where a learner mostly finds a cause or an edge, and the reverse does not account for it."""
    if second is None:
        return np.zeros(probability.shape, bool)
    shares = [backed_by_fci(run), run.edge_stability, second.ancestor_share]
    found = np.nan_to_num(shares).max(axis=0) >= MOSTLY
    if run.constraints is not None:
        found[run.constraints.randomized] = False  # Their verdicts come from no graph.
    return found & ~(probability.T >= POSSIBLE)


def linked(run: Run, missed_links: np.ndarray) -> np.ndarray:
    """The one meaning of "linked": the two stay dependent, whatever else is held fixed.

    The full graph joins them, and so do most resamples; or they have a `missed_links`.
    """
    is_joined = (run.pag.amat != 0) & (np.nan_to_num(run.edge_stability, nan=1) >= MOSTLY)
    return read_only(is_joined | missed_links)


def missed_links(run: Run, notes: Iterable[Note]) -> np.ndarray:
    """The pairs whose strong link is no straight line, so that the tests miss it."""
    missed = np.zeros(run.score.shape, bool)
    for note in notes:
        for group in note.groups if note.kind == "missed link" else ():
            places = [run.nodes.index(name) for name in group if name in run.nodes]
            missed[np.ix_(places, places)] = True
    np.fill_diagonal(missed, False)
    if run.constraints is not None:
        missed &= ~run.constraints.unlinked
    return missed


def backed_by_fci(run: Run) -> np.ndarray:
    """Where most of its bootstrap samples, or most of its joint ones, call a pair a cause.

    A joint sample may lack the very columns that show a cause, so the former count too.
    """
    shares = [run.tallies["bootstrap"].frequency, run.ranked.frequency]
    return np.nan_to_num(shares).max(axis=0) >= MOSTLY


def likely_in_truth(accuracy: Accuracy, probability: np.ndarray) -> tuple[int, int]:
    """How many of the likely causes are true, and of how many the truth can speak."""
    likely = (probability >= LIKELY) & (accuracy.settled == 0) & accuracy.covered
    return int(accuracy.truth[likely].sum()), int(likely.sum())


def fails_the_truth(accuracy: Accuracy, probability: np.ndarray) -> bool:
    """Whether the truth refutes most likely claims, or the ranking."""
    true, likely = likely_in_truth(accuracy, probability)
    return 2 * true < likely or (accuracy.lead is not None and accuracy.lead.auc <= 0.5)
