"""How figures name a variable. With lags, several are one column at different times."""

from pcalg_bridge.graphs import short_labels

from ...results import Findings
from ..prose import sizes


def short_names(result: Findings, ems: float) -> list[str]:
    """For each variable, a label of its column."""
    columns = list(dict.fromkeys(result.columns))
    labels = dict(zip(columns, short_labels(columns, ems), strict=True))
    return [labels[column] for column in result.columns]


def earlier_text(result: Findings, variable: int) -> str:
    """What follows the name of an earlier copy, as in "rain one step earlier"."""
    return sizes.later_text(result, variable).replace("later", "earlier")


def present_variable(result: Findings, variable: int) -> int:
    """The same column at the present time."""
    return result.pag.nodes.index(result.columns[variable])
