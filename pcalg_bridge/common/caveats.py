"""What a table, some knowledge or a fit made the bridge assume."""

from collections.abc import Iterable
from typing import Any, Self


class Caveat(str):
    """The text of a warning. It also knows its kind, and the `columns` or `pairs` that it is of."""

    kind: str
    columns: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]

    def __new__(
        cls,
        kind: str,
        text: str,
        columns: Iterable[str] = (),
        pairs: Iterable[tuple[str, str]] = (),
    ) -> Self:
        caveat = super().__new__(cls, text)
        caveat.kind, caveat.columns, caveat.pairs = kind, tuple(columns), tuple(pairs)
        return caveat

    def __getnewargs__(self) -> tuple[Any, ...]:
        """For copies, and for workers. The other fields follow in the instance's dictionary."""
        return self.kind, str.__str__(self)
