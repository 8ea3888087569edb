"""What the variables of an analysis are when each time is set against earlier ones."""

import numpy as np

from .run import Run


def lags_of(run: Run) -> np.ndarray:
    """How many steps earlier each variable is; 0 for all without lags."""
    return np.array(run.settings.node_lags or [0] * len(run.nodes))


def columns_of(run: Run) -> list[str]:
    """Each variable's column of the user's table."""
    return list(run.settings.node_columns or run.nodes)


def present_of(run: Run) -> np.ndarray:
    """For each variable, the place of its column at the present time."""
    return np.array([run.nodes.index(name) for name in columns_of(run)])


def is_claim(run: Run) -> np.ndarray:
    """The pairs whose effect is at the present time, and whose cause is another column."""
    present = present_of(run)
    return (present[:, None] != present) & (lags_of(run) == 0)
