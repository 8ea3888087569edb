"""An adapter for causal-learn's FCI."""

import contextlib
import io

import pandas as pd

from ..common import FciOptions, InputError, SetupError, check_count
from ..graphs import PAG, from_causal_learn
from ..independence import checked_table


def causal_learn_fci(
    data: pd.DataFrame, *, alpha: float = 0.05, max_set_size: int | None = None
) -> PAG:
    """causal-learn's ``fci`` with Fisher's z, as a function from a table to a PAG.

    To hand it to `crosscheck` with other settings, bind them with ``functools.partial``.

    Parameters
    ----------
    data : DataFrame
        Numbers, with no missing cells.
    alpha : float, default 0.05
    max_set_size : int, optional
        causal-learn's ``depth``; at least 1.

    Returns
    -------
    PAG

    Raises
    ------
    SetupError
        If causal-learn is not installed.

    Examples
    --------
    >>> from pcalg_bridge import causal_learn_fci, simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> print(causal_learn_fci(table, alpha=0.01).edge("X5", "X6"))
    X5 --> X6
    """
    try:
        from causallearn.search.ConstraintBased.FCI import fci
    except ImportError as error:
        raise SetupError("causal-learn is missing. Run `pip install causal-learn`.") from error
    if max_set_size is not None and check_count("max_set_size", max_set_size) == 0:
        raise InputError("causal-learn cannot cap conditioning sets at 0")
    options = FciOptions(alpha=alpha, max_set_size=max_set_size)
    frame = checked_table(data, options).frame  # Refuses constant and dependent columns.
    if frame.isna().any(axis=None):
        raise InputError("causal-learn's Fisher's z takes no missing cells", "Drop those rows.")
    with contextlib.redirect_stdout(io.StringIO()):  # It prints some edges regardless.
        graph, _ = fci(
            frame.to_numpy(float), "fisherz", alpha, options.max_set_size or -1, show_progress=False
        )
    return from_causal_learn(graph.graph, frame.columns)
