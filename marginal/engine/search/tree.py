"""Branch and bound over the subsets that might separate two variables.

A node has chosen a set S and left a set R undecided. It holds two matrices over (x, y, R): their
covariance given S, and its inverse. Choosing a column is a rank-one update of the first, and
rejecting one is the same update of the second. The corners of the two give the bound's A and B.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import hot, inlined, inner, leaf
from .bound import clearance, largest_r, relative_error, wilks_clears
from .gauss import Gauss, Pair, columns_of, gather, line_up, threshold, verdict
from .interface import DEPENDENT, settle, vote
from .matrices import condition, copy_block, corner, eliminate, invert, swap
from .room import cut
from .scan import Scan, add_one, add_two

NONE_FOUND = -1
_FEW = 2  # With no more rows undecided, trying their sets costs less than the bound.
_MOST_AT_ONCE = 40  # So that the count of their sets stays far from overflow.
_STATE = np.dtype([("size", np.int64), ("columns", np.int64), ("volume", np.float64)])
_FIELDS = _STATE.itemsize // 8  # The room of a state, in numbers.


class Node(NamedTuple):
    """The first ``state.size`` rows are in use: those of the pair, then the undecided ones.

    S has ``state.columns`` columns, whose correlations have the determinant ``state.volume``.
    """

    cov: np.ndarray
    precision: np.ndarray
    owners: np.ndarray  # The variable of each row.
    state: np.ndarray  # One record.


class Tree(NamedTuple):
    """The nodes from the root down to the present one. Each has chosen one more variable."""

    path: Node  # Each field holds that of every level.
    members: np.ndarray  # The chosen variables. The root's are the first `fixed`.
    fixed: int
    largest: int  # The most variables that a set may have.
    widest: int  # The most columns that one of them has.
    error: float  # The allowance for rounding. If it is infinite, nothing is pruned.
    spare: np.ndarray  # Room for the bound's small matrices.
    thresholds: np.ndarray  # For each number of columns; 0 until it is needed.
    rows: np.ndarray  # 0, 1, 2, ...


@inner
def explore(
    test: Gauss,
    pair: Pair,
    start: np.ndarray,
    candidates: np.ndarray,
    largest: int,
    tally: np.ndarray,
) -> np.ndarray:
    """Search the sets of at most `largest` members that add candidates to `start`.

    With an empty `tally`, return any that separates, sorted. Otherwise count them all.
    """
    tree = _plant(test, pair, start, candidates, largest, len(tally) > 0)
    count = _walk(test, pair, tree, tally)
    if count <= 0:
        return start[:0]
    found = tree.members[:count].copy()  # The next search reuses the tree's room.
    for k in range(1, len(found)):  # np.sort would double the time that compiling takes.
        while k > 0 and found[k] < found[k - 1]:
            found[k], found[k - 1] = found[k - 1], found[k]
            k -= 1
    return found


@inlined
def _plant(
    test: Gauss, pair: Pair, start: np.ndarray, candidates: np.ndarray, largest: int, counting: bool
) -> Tree:
    variables, free = line_up(test.room[1], pair.x, pair.y, candidates, start)
    size, width = pair.head + columns_of(test, candidates), columns_of(test, variables)
    room, widest = min(largest - len(start), len(candidates)), 1
    members, free = cut(free, (len(variables),), np.int64)
    rows, free = cut(free, (width,), np.int64)
    thresholds, free = cut(free, (width,), np.float64)
    states, free = cut(free, (_FIELDS * (room + 1),), np.float64)
    spare, free = cut(free, (4, pair.head, pair.head), np.float64)
    owners, free = cut(free, (room + 1, width), np.int64)
    shape = (room + 2, width, width)  # One level is spare, for the inversion.
    covs, free = cut(free, shape, np.float64)
    path = Node(covs, cut(free, shape, np.float64)[0], owners, states.view(_STATE))
    for k in range(width):
        rows[k], thresholds[k] = k, 0.0
    for k in range(2, len(variables)):
        widest = max(widest, columns_of(test, variables[k : k + 1]))
    for k in range(len(start)):
        members[k] = start[k]
    root, cov = path.state[0], path.cov[0]
    gather(test, variables, cov, path.owners[0])
    root.size, root.columns, root.volume = size, width - size, condition(cov, width, size)
    only_a_scan = room <= 2 and widest == 1 and pair.head == 2 and not counting
    error = math.inf if only_a_scan else relative_error(test.floor, width)
    if error < math.inf and size - pair.head > _FEW:
        spend(test.budget, size**3)
        invert(cov, size, path.precision[0], path.precision[1])
    largest = len(start) + room
    return Tree(path, members, len(start), largest, widest, error, spare, thresholds, rows)


@hot
def _node(path: Node, level: int) -> Node:
    state = path.state[level : level + 1]
    return Node(path.cov[level], path.precision[level], path.owners[level], state)


@leaf
def _walk(test: Gauss, pair: Pair, tree: Tree, tally: np.ndarray) -> int:
    """Depth first. Return how many of ``tree.members`` separate, or NONE_FOUND."""
    counting, scalar = len(tally) > 0, tree.widest == 1 and pair.head == 2
    level, is_new = 0, True
    while level >= 0:
        node, chosen = _node(tree.path, level), tree.fixed + level
        state, members = node.state[0], tree.members[:chosen]
        spend(test.budget, 100 + state.size * state.size)
        least = _threshold(pair, tree, state.columns)
        if is_new:
            said = verdict(
                pair, node.cov, state.volume, state.columns, least, test.floor, tree.spare[0]
            )
            if said != DEPENDENT and settle(test, pair.x, pair.y, members, said):
                if not counting:
                    return chosen
                vote(tally, members, 1)
        undecided = state.size - pair.head
        room, bounded = min(tree.largest - chosen, undecided), _is_bounded(pair, tree, state.size)
        t = _threshold(pair, tree, state.columns + min(room * tree.widest, undecided))
        is_new = False
        finished = room == 0 or (bounded and _cannot_separate(pair, tree, node, t))
        if not finished and counting and scalar and bounded:
            finished = _count_at_once(tree, node, least, members, tally)
        if finished:
            level -= 1
        elif scalar and not counting and room <= 2:
            added = _scan(test, pair, tree, node, chosen, room)
            if added:
                return chosen + added
            level -= 1
        else:
            row = _most_telling(pair, node) if bounded else state.size - 1
            tree.members[chosen] = node.owners[row]
            kept, level, is_new = _move_to_end(node, row, bounded), level + 1, True
            _choose(node, kept, _node(tree.path, level), _is_bounded(pair, tree, kept))
            _reject(node, kept, _is_bounded(pair, tree, kept))
    return NONE_FOUND


@hot
def _threshold(pair: Pair, tree: Tree, columns: int) -> float:
    if tree.thresholds[columns] == 0:
        tree.thresholds[columns] = threshold(pair, columns)
    return tree.thresholds[columns]


@hot
def _is_bounded(pair: Pair, tree: Tree, size: int) -> bool:
    """Whether a node of this size keeps its precision up to date."""
    return tree.error < math.inf and size - pair.head > _FEW


@hot
def _cannot_separate(pair: Pair, tree: Tree, node: Node, t: float) -> bool:
    if pair.head > 2:
        return wilks_clears(pair, node.cov, node.precision, t, tree.error, tree.spare)
    return clearance(corner(node.cov, 0, 1), corner(node.precision, 0, 1), t, tree.error) > 0


@hot
def _count_at_once(
    tree: Tree, node: Node, t: float, members: np.ndarray, tally: np.ndarray
) -> bool:
    """If every set below `node` separates, count them all. Its own is counted already."""
    undecided = node.owners[2 : node.state[0].size]
    r = largest_r(corner(node.cov, 0, 1), corner(node.precision, 0, 1), tree.error)
    if len(undecided) > _MOST_AT_ONCE or not r < t:
        return False
    vote(tally, members, (1 << len(undecided)) - 1)
    for variable in undecided:
        tally[variable] += 1 << (len(undecided) - 1)
    return True


@hot
def _scan(test: Gauss, pair: Pair, tree: Tree, node: Node, chosen: int, room: int) -> int:
    """How many members, one or two, complete a separating set; 0 if none do."""
    size, members = node.state[0].size, tree.members
    scan = Scan(node.cov, 0, 1, tree.rows[2:size], node.owners[2:size], node.state[0].volume)
    if add_one(test, pair, scan, members[: chosen + 1]):
        return 1
    if room == 2 and add_two(test, pair, scan, members[: chosen + 2]):
        return 2
    return 0


@hot
def _most_telling(pair: Pair, node: Node) -> int:
    """The row that brings A and B closest, whether it is chosen or rejected."""
    cov, precision = node.cov, node.precision
    best, best_gain = pair.head, -1.0
    for k in range(pair.head, node.state[0].size):
        if_chosen = if_rejected = 1e-6
        for i in range(pair.head):
            if_chosen += cov[k, i] ** 2 / (cov[i, i] * cov[k, k])
            if_rejected += precision[k, i] ** 2 / (precision[i, i] * precision[k, k])
        if if_chosen * if_rejected > best_gain:
            best, best_gain = k, if_chosen * if_rejected
    return best


@hot
def _move_to_end(node: Node, row: int, bounded: bool) -> int:
    """Put the rows of `row`'s variable last, and return how many come before them."""
    owners, size = node.owners, node.state[0].size
    variable, kept = owners[row], size
    for k in range(size - 1, 1, -1):
        if owners[k] == variable:
            kept -= 1
            if k == kept:
                continue
            owners[k], owners[kept] = owners[kept], owners[k]
            swap(node.cov, k, kept, size)
            if bounded:
                swap(node.precision, k, kept, size)
    return kept


@hot
def _choose(node: Node, kept: int, child: Node, bounded: bool) -> None:
    """Make `child` the node that has also chosen the rows from `kept` on."""
    above, below = node.state[0], child.state[0]
    last = above.size - 1
    eliminate(node.cov, last, child.cov)
    volume = max(node.cov[last, last], 0.0) * condition(child.cov, last, kept)
    below.size, below.volume = kept, above.volume * volume
    below.columns = above.columns + above.size - kept
    for k in range(kept):
        child.owners[k] = node.owners[k]
    if bounded:
        copy_block(node.precision, kept, child.precision)


@hot
def _reject(node: Node, kept: int, bounded: bool) -> None:
    if bounded:
        condition(node.precision, node.state[0].size, kept)
    node.state[0].size = kept
