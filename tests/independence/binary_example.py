"""Adds a test by the steps in docs/internals/architecture.md, then runs the given commands.

The test is pcalg's own for binary data, so the first step, the R function, is already done.
"""

import shlex
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcalg_bridge import common
from pcalg_bridge.common import options
from pcalg_bridge.independence import CheckedTable, Rows, choice


@dataclass(frozen=True, eq=False)
class Bits(Rows):
    def for_r(self):
        codes = np.column_stack([pd.factorize(column)[0] for _, column in self.frame.items()])
        return "binCItest", {"dm": codes, "adaptDF": False}


class Binary(CheckedTable):
    def sample_of(self, frame):
        return Bits(tuple(frame.columns), len(frame), frame)


if __name__ == "__main__":
    choice.CLASSES["binary"] = Binary
    common.TESTS = options.TESTS = (*options.TESTS, "binary")

    from marginal.cli import main

    for line in sys.argv[1:]:
        print(f"{line.split()[0]} exits with {main(shlex.split(line))}")
