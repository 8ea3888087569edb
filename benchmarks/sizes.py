"""How often each test joins two independent columns, in a table and in its resamples."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import null_tables

SEED = 2024  # The tests use others.


def rates(case: Any, tables: int) -> dict[str, str]:
    found = []
    for table, rows in null_tables.checked_tables(case, tables, SEED):
        resample = null_tables.resample_of(table, rows)
        plain = null_tables.resample_of(table, rows, redrawn=False)
        found.append(
            {
                "Table": null_tables.joined_by_test(table.full),
                "Resample": null_tables.joined_by_test(resample),
                "Resample, boss": null_tables.joined_by_score(resample),
                "Plain bootstrap": null_tables.joined_by_test(plain),
            }
        )
    means = pd.DataFrame(found).astype(float).mean()
    return {str(name): "" if np.isnan(mean) else f"{mean:.2f}" for name, mean in means.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500)
    tables = parser.parse_args().tables
    for cases in (null_tables.HOLDING, null_tables.AT_RISK):
        rows = [
            {"x and y": name, "Test": f"`{case.test}`", "Rows": f"{case.rows:,}"}
            | rates(case, tables)
            for name, case in cases.items()
        ]
        print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
