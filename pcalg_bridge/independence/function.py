"""A user's own test: a function ``(table, x, y, given) -> p-value`` that pcalg calls."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..common import FitError
from .table import CheckedTable, Rows, Sample


@dataclass(frozen=True, eq=False)
class Calls(Rows):
    function: Any

    def for_r(self) -> tuple[Any, Any]:
        return self._by_number, 0

    def _by_number(self, x: np.ndarray, y: np.ndarray, given: np.ndarray, _: Any) -> float:
        a, b, *rest = (self.nodes[int(i) - 1] for i in (*x, *y, *given))
        p_value = self.function(self.frame, a, b, tuple(rest))
        if not (isinstance(p_value, numbers.Real) and 0 <= float(p_value) <= 1):
            raise FitError(f"the test of {a!r} and {b!r} given {rest} gave {p_value!r}, no p-value")
        return float(p_value)


class UsersTest(CheckedTable):
    """The function gets the table as it is, with gaps only under ``keep_missing``."""

    def sample_of(self, frame: pd.DataFrame) -> Sample:
        return Calls(tuple(frame.columns), len(frame), frame, self.options.test)
