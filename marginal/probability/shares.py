"""What the two learners say of each pair, as shares of their resamples."""

from dataclasses import dataclass

import numpy as np

from ..scores import Run, ratio


@dataclass(frozen=True, eq=False)
class Shares:
    """Each matrix has a row per cause and a column per effect, and 0 on its diagonal.

    Attributes
    ----------
    fci_cause, fci_not_cause
        FCI's PAG shows that one is an ancestor of the other, or that it is none.
    fci_joined
        It has an edge between the two.
    boss_cause, boss_not_cause
        As for FCI, in the PAG of boss's DAG.
    boss_parent, boss_ancestor
        In boss's DAG itself, one is a parent or an ancestor of the other.
    """

    fci_cause: np.ndarray
    fci_not_cause: np.ndarray
    fci_joined: np.ndarray
    boss_cause: np.ndarray
    boss_not_cause: np.ndarray
    boss_parent: np.ndarray
    boss_ancestor: np.ndarray


def shares_of(fci: Run, boss: Run) -> Shares:
    """A pair that no resample held has 0 throughout."""
    kind, off_diagonal = fci.settings.ranked_by, ~np.eye(len(fci.nodes), dtype=bool)

    def share(counts: np.ndarray, run: Run) -> np.ndarray:
        return np.nan_to_num(ratio(counts, run.ranked.held)) * off_diagonal

    return Shares(
        fci_cause=share(fci.ranked.ancestral, fci),
        fci_not_cause=share(fci.ranked.non_ancestral, fci),
        fci_joined=share(fci.edge_counts[kind].sum(axis=(2, 3)), fci),
        boss_cause=share(boss.ranked.ancestral, boss),
        boss_not_cause=share(boss.ranked.non_ancestral, boss),
        boss_parent=share(boss.dags.sum(axis=0), boss),
        boss_ancestor=share(boss.dag_ancestors.sum(axis=0), boss),
    )
