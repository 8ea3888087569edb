"""How often each pair is adjacent in the resamples, and with which marks."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, Mark

from ..resampling import Fit
from .tallies import Tally, laid_out, ratio

# The edges of a PAG without selection bias, by their marks at a and at b.
EDGE_KINDS = {
    "-->": (Mark.TAIL, Mark.ARROW),
    "<--": (Mark.ARROW, Mark.TAIL),
    "o->": (Mark.CIRCLE, Mark.ARROW),
    "<-o": (Mark.ARROW, Mark.CIRCLE),
    "<->": (Mark.ARROW, Mark.ARROW),
    "o-o": (Mark.CIRCLE, Mark.CIRCLE),
}


def count_edges(fits: Iterable[Fit], nodes: Sequence[str]) -> np.ndarray:
    """``[a, b, mark at a, mark at b]``: how many fits have that edge."""
    found, count = [fit.relations for fit in fits if fit.relations is not None], len(nodes)
    counts = np.zeros(count * count * 16, int)
    for _, amats in laid_out(found, nodes, lambda each: each.pag.amat):
        k, a, b = amats.nonzero()
        places = (a * count + b) * 16 + amats[k, b, a] * 4 + amats[k, a, b]
        counts += np.bincount(places, minlength=len(counts))
    return counts.astype(np.int32).reshape(count, count, 4, 4)


def edges_table(
    pag: PAG, counts: dict[str, np.ndarray], tallies: dict[str, Tally], lead: np.ndarray
) -> pd.DataFrame:
    """A row per pair and kind of resample: the full PAG's edges first, each group by `lead`."""
    a, b = np.triu_indices(len(pag.nodes), 1)
    standing = np.array([0, 1, 2, 0])  # By mark. As in `PAG.edges`, an arrowhead points at b.
    turned = standing[pag.amat[b, a]] > standing[pag.amat[a, b]]
    a, b = np.where(turned, b, a), np.where(turned, a, b)
    order = np.lexsort([-np.nan_to_num(lead[a, b]), pag.amat[a, b] == Mark.NONE])
    a, b = a[order], b[order]
    names = np.array(pag.nodes, object)
    full = ["none"] * len(a)
    for k in np.flatnonzero(pag.amat[a, b]):
        edge = pag.edge(names[a[k]], names[b[k]])
        assert edge is not None
        full[k] = f"a {edge.symbol} b"

    def rows(kind: str) -> pd.DataFrame:
        held, found = tallies[kind].held[a, b], counts[kind][a, b]
        each = {f"a {symbol} b": found[:, *marks] for symbol, marks in EDGE_KINDS.items()}
        adjacent = found.sum(axis=(1, 2))
        each = {"adjacent": adjacent, **each, "other": adjacent - sum(each.values())}
        shares = {name: ratio(times, held) for name, times in each.items()}
        pair = {"a": names[a], "b": names[b], "full_pag": full}
        return pd.DataFrame(pair | {"kind": kind, "fits": held} | shares)

    return pd.concat(map(rows, counts)).sort_index(kind="stable").reset_index(drop=True)
