"""What the two learners' resamples say of each pair: all that the model is given."""

from typing import NamedTuple

import numpy as np

from pcalg_bridge import Mark

from ..scores import Run, ratio


class Votes(NamedTuple):
    """Each matrix has a row per cause and a column per effect. Most hold shares of resamples."""

    fci_cause: np.ndarray
    fci_not_cause: np.ndarray
    fci_joined: np.ndarray
    fci_confounded: np.ndarray  # Joined by <->.
    boss_cause: np.ndarray  # These two read the PAG of boss's DAG.
    boss_not_cause: np.ndarray
    boss_parent: np.ndarray  # These two read the DAG itself.
    boss_ancestor: np.ndarray
    association: np.ndarray  # |correlation| in the whole table.
    settled: np.ndarray  # 1 or -1 where knowledge makes the claim.
    rows: int


def votes_of(fci: Run, boss: Run, association: np.ndarray, rows: int) -> Votes:
    kind = fci.settings.ranked_by
    confounded = fci.edge_counts[kind][:, :, Mark.ARROW, Mark.ARROW]
    shares = [
        fci.ranked.frequency,
        ratio(fci.ranked.non_ancestral, fci.ranked.held),
        fci.joined(kind),
        ratio(confounded, fci.ranked.held),
        boss.ranked.frequency,
        ratio(boss.ranked.non_ancestral, boss.ranked.held),
        ratio(boss.dags.sum(axis=0), boss.ranked.held),
        boss.ancestor_share,
        association,
    ]
    off_diagonal = ~np.eye(len(association), dtype=bool)
    matrices = [np.nan_to_num(share) * off_diagonal for share in shares]
    return Votes._make([*matrices, fci.settled, rows])
