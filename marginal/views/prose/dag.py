"""What is said of the check of a user's DAG."""

from collections.abc import Iterable

from pcalg_bridge.errors import listing

from ...dag import EITHER_WAY, HIDDEN_CAUSE, TRIVIAL, DagCheck, Independence
from .vocabulary import count, joined, percent

Claims = Iterable[tuple[str, str]]  # The likely causes, each with its effect.
_ROOM = 190  # Two lines of 100 characters, less what a line break can waste.
_MOST_EDGES = 5


def in_short(check: DagCheck, claims: Claims = ()) -> str:
    """For the summary: the verdict, and as much more as fits in two lines."""
    reverse, without_path = check.against(claims)
    said = _verdict(check)
    if reverse or without_path:
        denied = [*reverse, *without_path]
        cause, effect = denied[0]
        rest = f", and {len(denied) - 1} more" if len(denied) > 1 else ""
        said.append(
            [
                f"It denies the likely claim that {cause} causes {effect}{rest}.",
                f"It denies {count(len(denied), 'likely claim')}.",
            ]
        )
    # Each part has its forms, longest first. Later parts must keep room for their shortest.
    text = ""
    for k, forms in enumerate(said):
        room = _ROOM - len(text) - sum(len(later[-1]) + 1 for later in said[k + 1 :])
        text += next((form for form in forms if len(form) <= room), forms[-1]) + " "
    return text.strip()


def in_full(check: DagCheck, claims: Claims = ()) -> list[str]:
    """For the report: a paragraph each on the verdict, the edges, the reach and the claims."""
    verdict = _verdict(check)[0][0]
    paragraphs = [verdict, _on_edges(check), _on_reach(check), _on_claims(check, claims)]
    return [paragraph for paragraph in paragraphs if paragraph]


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


def _verdict(check: DagCheck) -> list[list[str]]:
    """Sentences, each in its forms from the longest to the shortest."""
    tested, violations = len(check.independences), check.violations
    large = [row for row in violations if row.large]
    tests = count(tested, "test")
    if not tested and check.untested:
        return [["Your DAG was not checked: the table has too few rows for any of its tests."]]
    if not tested:
        return [["Your DAG cannot be checked: it implies no independence, so it fits any table."]]
    if large:
        worst = large[0]
        dependent = f"{worst.a} and {worst.b} are dependent"
        more = len({row.mend for row in large}) - 1
        rest = f", and up to {count(more, 'more edge')}" if more else ""
        return [
            [f"Your DAG fails {len(large):,} of its {tests}."],
            [
                f"{dependent}{_given(worst)}{_evidence(worst)}: it lacks {mend_text(worst)}{rest}.",
                f"It lacks {mend_text(worst)}{_evidence(worst)}{rest}.",
                f"It lacks {mend_text(worst)}.",
                "The report names the edges that it lacks.",
            ],
        ]
    if violations:
        lead = (
            f"Your DAG fails {len(violations):,} of its {tests}, but only trivially "
            f"(strength under {TRIVIAL:g})."
        )
        return [[lead], [f"The largest asks for {mend_text(violations[0])}.", ""]]
    passed = "its one test" if tested == 1 else f"all {tests}"
    reach = f"Your DAG passes {passed}, on {tested:,} of its {count(check.pairs, 'pair')}."
    return [[reach], ["That does not prove its arrows."]]


def _given(row: Independence) -> str:
    return f" given {joined(row.given, 4)}" if row.given else ""


def _evidence(row: Independence) -> str:
    parts = []
    if row.strength is not None:
        parts.append(f"strength {row.strength:.2f}")
    if row.share is not None:
        parts.append(f"in {percent(row.share)} of resamples")
    return f" ({', '.join(parts)})" if parts else ""


def _on_edges(check: DagCheck) -> str:
    by_edge: dict[object, list[Independence]] = {}
    for row in check.violations:
        by_edge.setdefault(row.mend, []).append(row)
    said = []
    for worst, *others in list(by_edge.values())[:_MOST_EDGES]:
        found = "are dependent" if worst.large else "are dependent, though trivially"
        also = f", and {count(len(others), 'other violation')}" if others else ""
        said.append(
            f"It has {worst.a} and {worst.b} as independent{_given(worst)}, but they {found}"
            f"{_evidence(worst)}. Adding {mend_text(worst)} would mend that{also}."
        )
    if len(by_edge) > _MOST_EDGES:
        said.append(f"The rest need up to {count(len(by_edge) - _MOST_EDGES, 'more edge')}.")
    if said:
        said.append(
            "A hidden common cause, a reversed arrow nearby, or a curved or coarsely measured "
            "column that is held fixed can give the same violation, so choose by what you know."
        )
    return " ".join(said)


def _on_reach(check: DagCheck) -> str:
    tested = len(check.independences)
    if not tested:
        return ""
    said = [
        f"Of its {count(check.pairs, 'pair')} of columns, {tested:,} could be tested, with Holm's "
        f"allowance for their number at a level of {check.alpha:g}."
    ]
    if check.untested:
        said.append(f"The table has too few rows for {check.untested:,} more.")
    if tested + check.untested < check.pairs:
        said.append("It implies no independence for the others.")
    if check.detectable is not None:
        said.append(f"A lacking edge of a strength under {check.detectable:.2f} is often missed.")
    said.append(
        "Other DAGs, with some arrows reversed or hidden causes in their place, imply the same "
        "independences, and no test can tell them from yours."
    )
    return " ".join(said)


def _on_claims(check: DagCheck, claims: Claims) -> str:
    claims = list(claims)
    reverse, without_path = check.against(claims)
    said = []
    for pairs, lead in (
        (reverse, "These likely claims run against its arrows"),
        (without_path, "It has no path for these likely claims"),
    ):
        if pairs:
            said.append(f"{lead}: {listing(f'{a} causes {b}' for a, b in pairs)}.")
    if not said and any(set(pair) <= set(check.dag.observed) for pair in claims):
        return "No likely claim contradicts its arrows."
    return " ".join(said)
