"""A run in which most resamples fail has no result, since the few that succeed are not typical."""

from collections import Counter
from collections.abc import Sequence

from pcalg_bridge import FitError, FitTimeout, InputError
from pcalg_bridge.common import TO_SHORTEN_A_FIT, Problem

from ..notes import refusal
from .batches import Request
from .fits import Fit, sample_for


def check_most_succeeded(requests: Sequence[Request], fits: Sequence[Fit]) -> None:
    """Raise if most resamples of any kind failed, with the commonest cause and its remedy."""
    for kind in dict.fromkeys(fit.kind for fit in fits):
        drawn = [pair for pair in zip(requests, fits, strict=True) if pair[1].kind == kind]
        failed = [(request, fit) for request, fit in drawn if fit.error]
        if 2 * len(failed) <= len(drawn):
            continue
        cause = Counter(fit.error for _, fit in failed).most_common(1)[0][0]
        text = f"{len(failed)} of {len(drawn)} {kind} fits failed, so there is no result"
        unfit = _unfit_columns([request for request, _ in failed])
        if unfit:
            raise refusal([Problem.drop(f"{text}. The commonest cause: {cause}", unfit)])
        if any(fit.timed_out and fit.error == cause for _, fit in failed):
            raise FitTimeout(f"{text}: they passed the time limit", TO_SHORTEN_A_FIT)
        raise FitError(f"{text}. The commonest cause: {cause}")


def _unfit_columns(failed: Sequence[Request]) -> list[str]:
    """The columns without which nine in ten of these samples would not be degenerate."""
    needed = []  # For each degenerate sample, the columns that it must lose.
    for table, _, draw in failed:
        try:
            sample_for(table, draw)
        except InputError as error:
            needed.append({name for problem in error.problems for name in problem.columns})
    unfit: set[str] = set()
    while sum(not names <= unfit for names in needed) > len(needed) / 10:
        left = Counter(name for names in needed for name in sorted(names - unfit))
        unfit.add(left.most_common(1)[0][0])
    return [name for name in failed[0].table.nodes if name in unfit]
