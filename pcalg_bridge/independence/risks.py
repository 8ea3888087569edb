"""Tables on which a test cannot hold its size."""

from typing import NamedTuple


class Risk(NamedTuple):
    """A note, which concerns an edge if both of its ends are among `columns`."""

    note: str
    columns: tuple[str, ...]
