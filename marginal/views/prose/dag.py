"""What is said of the check of a user's DAG."""

from collections.abc import Iterable

from pcalg_bridge.common import listing

from ...dag import EITHER_WAY, HIDDEN_CAUSE, TRIVIAL, DagCheck, Independence
from .vocabulary import count, joined, percent

Claims = Iterable[tuple[str, str]]  # The likely causes, each with its effect.
_ROOM = 190  # Two lines of 100 characters, less what a line break can waste.
_MOST_EDGES = 8


def in_short(check: DagCheck, claims: Claims = ()) -> str:
    """For the summary: the verdict, and as much more as fits in two lines."""
    denied, endings = [pair for pairs in check.against(claims) for pair in pairs], [""]
    if denied:
        rest = f", and {len(denied) - 1} more" if len(denied) > 1 else ""
        endings = [f"It denies the likely claim that {' causes '.join(denied[0])}{rest}."]
        endings.append(f"It denies {count(len(denied), 'likely claim')}.")
    verdict, *details = _verdict(check)
    forms = [" ".join(filter(None, [verdict, d, e])) for d in details or [""] for e in endings]
    return next((form for form in forms if len(form) <= _ROOM), forms[-1])


def in_full(check: DagCheck, claims: Claims = ()) -> list[str]:
    """For the report: the verdict, then a list of the edges, the reach and the claims."""
    return [_verdict(check)[0], *_on_edges(check), *_on_reach(check), *_on_claims(check, claims)]


def in_methods(check: DagCheck) -> str:
    tested, violated = len(check.independences), len(check.violations)
    if not tested:
        return "The DAG that we drew implied no independence that could be tested."
    return (
        f"We tested {count(tested, 'conditional independence')} implied by the DAG that we drew, "
        f"with Holm's correction at a level of {check.alpha:g}; {violated:,} "
        f"{'was' if violated == 1 else 'were'} violated."
    )


def mend_text(row: Independence) -> str:
    """The edge that would mend it, or nothing if it is not violated."""
    if row.mend is None:
        return ""
    source, arrow, target = row.mend
    if arrow == EITHER_WAY:
        return f"an edge between {source} and {target}"
    if arrow == HIDDEN_CAUSE:
        return f"a hidden cause of {source} and {target}"
    return f"{source} -> {target}"


def _verdict(check: DagCheck) -> list[str]:
    """A sentence, and then the forms of one that may follow it, the longest first."""
    tested, violations = len(check.independences), check.violations
    large, tests = [row for row in violations if row.large], count(tested, "test")
    if not tested and check.untested:
        return ["Your DAG was not checked: the table has too few rows for any of its tests."]
    if not tested:
        return ["Your DAG cannot be checked: it implies no independence, so it fits any table."]
    if not violations:
        passed = "its one test" if tested == 1 else f"all {tests}"
        return [f"Your DAG passes {passed}.", "That does not prove its arrows."]
    fails, worst = f"Your DAG fails {len(violations):,} of its {tests}", (large or violations)[0]
    edge, evidence = mend_text(worst), _evidence(worst)
    if not large:
        trivially = f"but only trivially (strength under {TRIVIAL:g})"
        return [f"{fails}, {trivially}.", f"The largest asks for {edge}.", ""]
    more, slight = len({row.mend for row in large}) - 1, len(violations) - len(large)
    rest = f", and up to {count(more, 'more edge')}" if more else ""
    return [
        f"{fails}, {slight:,} only trivially." if slight else f"{fails}.",
        f"{worst.a} and {worst.b} are dependent{_given(worst)}{evidence}: it lacks {edge}{rest}.",
        f"It lacks {edge}{evidence}{rest}.",
        f"It lacks {edge}.",
        "The report names the edges that it lacks.",
    ]


def _given(row: Independence) -> str:
    return f" given {joined(row.given, 4)}" if row.given else ""


def _evidence(row: Independence) -> str:
    parts = []
    if row.strength is not None:
        parts.append(f"strength {row.strength:.2f}")
    if row.share is not None:
        parts.append(f"in {percent(row.share)} of resamples")
    return f" ({', '.join(parts)})" if parts else ""


def _on_edges(check: DagCheck) -> list[str]:
    """The worst violation that each lacking edge would mend."""
    by_edge: dict[object, Independence] = {}
    for row in check.violations:
        by_edge.setdefault(row.mend, row)
    said = [
        f"It lacks {mend_text(row)}: {row.a} and {row.b} are {'' if row.large else 'trivially '}"
        f"dependent{_given(row)}{_evidence(row)}."
        for row in list(by_edge.values())[:_MOST_EDGES]
    ]
    if len(by_edge) > _MOST_EDGES:
        said.append("dag_check.csv has the other edges that it lacks.")
    if said:
        said.append(
            "A hidden cause, a reversed arrow, a curve or a coarse scale can look like a lacking "
            "edge, so choose by what you know."
        )
    return said


def _on_reach(check: DagCheck) -> list[str]:
    if not check.independences:
        return []
    said = ["No test can tell it from DAGs that imply the same independences."]
    if check.untested:
        said.append(f"The table has too few rows for {check.untested:,} more of those.")
    if check.detectable is not None:
        said.append(
            f"An edge of a strength (partial correlation) under {check.detectable:.2f} is often "
            "missed."
        )
    return [" ".join(said)]


def _on_claims(check: DagCheck, claims: Claims) -> list[str]:
    leads = ("These likely claims run against its arrows", "It has no path for these likely claims")
    return [
        f"{lead}: {listing(f'{a} causes {b}' for a, b in pairs)}."
        for lead, pairs in zip(leads, check.against(claims), strict=True)
        if pairs
    ]
