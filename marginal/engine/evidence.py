"""Why the full table's PAG is as it is. Variables are numbered in the order of its nodes."""

from dataclasses import dataclass

import numpy as np

# What wrote a mark. R1 to R10 are the rules of Zhang (2008). "declined" stands at a circle that a
# rule would have replaced, had that not closed a cycle or gone against knowledge.
# "unshown" stands at both ends of a required edge that the data do not show.
REASONS = ("none", "knowledge", "declined", "collider", *(f"R{k}" for k in range(1, 11)), "unshown")


@dataclass(frozen=True, eq=False)
class Evidence:
    """The tests, votes and rules behind one PAG.

    Attributes
    ----------
    sets
        A row (x, y, member), with x < y, for each member of the set that removed the edge x - y.
    p_values
        ``[x, y]`` is the p-value of that test, and NaN where none removed an edge.
    votes
        A row (a, b, c, with b, without b) for each unshielded triple with a < c: how many
        separating sets of a and c hold b, and how many do not. Empty if the variant has no votes.
    reasons
        ``[i, j]`` is (place in `REASONS`, u, v) for the mark at j on the edge i - j. u and v are
        the other variables that the rule used, or -1.
    """

    sets: np.ndarray
    p_values: np.ndarray
    votes: np.ndarray
    reasons: np.ndarray

    def __post_init__(self) -> None:
        for array in (self.sets, self.p_values, self.votes, self.reasons):
            array.flags.writeable = False
