"""The speed benchmark: ``./run python benchmarks/speed.py [peers] [scale]``. Prints Markdown."""

import importlib
import sys

if __name__ == "__main__":
    for part in sys.argv[1:] or ["peers", "scale"]:
        importlib.import_module(part).main()
