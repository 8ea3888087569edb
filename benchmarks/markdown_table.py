"""Tables as the docs hold them."""

import pandas as pd


def print_table(table: pd.DataFrame) -> None:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.itertuples(index=False)]
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
