"""The speed benchmark of docs/internals/performance.md. Prints Markdown."""

import argparse
from pathlib import Path

import peers
import scale

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--only", nargs="+", choices=["peers", "sizes", "workers"])
    parser.add_argument("--beside", type=Path, help="only compare with the checkout in this folder")
    given = parser.parse_args()
    parts = {
        "peers": lambda: peers.main(given.data),
        "sizes": scale.sizes,
        "workers": scale.workers,
    }
    if given.beside:
        scale.beside_release(given.data, given.beside.absolute())
    else:
        for name in given.only or parts:
            parts[name]()
