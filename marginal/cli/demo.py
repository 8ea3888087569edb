"""The ``demo`` command: a small story with a known truth."""

import tempfile
from argparse import Namespace

import numpy as np
import pandas as pd

from .._analysis import FILES
from .._analyze import analyze
from ..output import check_folder, write_files
from ..tables import SOURCE
from . import flags
from .analyze import finish

_STORY = (
    "A simulated garden: rain and watering wet the soil, and moisture and fertiliser make plants\n"
    "grow. Warmth, which nobody measured, brings out both aphids and weeds."
)
# Each variable's mean, the spread of its own noise, and the effect of one unit of each cause.
_GARDEN: dict[str, tuple[float, float, dict[str, float]]] = {
    "rain": (60, 15, {}),
    "watering": (20, 5, {}),
    "fertiliser": (30, 8, {}),
    "warmth": (18, 3, {}),
    "moisture": (35, 5, {"rain": 0.2, "watering": 0.6}),
    "height": (90, 10, {"moisture": 1.2, "fertiliser": 0.7}),
    "aphids": (50, 10, {"warmth": 3}),
    "weeds": (25, 5, {"warmth": 1.5}),
}
_HIDDEN = "warmth"
_ROWS = 1000


def add_flags(parser: flags.Parser) -> None:
    text = "the folder for the results (default: a temporary one)"
    parser.add_argument("--out", metavar="DIR", help=text)
    flags.overwrite(parser)
    flags.running(parser, analyze)


def run(arguments: Namespace) -> None:
    """Analyse a small simulated table with a known truth."""
    arguments.out = arguments.out or tempfile.mkdtemp(prefix="marginal-demo-")
    table = garden(seed=0)
    table.attrs[SOURCE] = "table.csv"
    edges = [(cause, name) for name, (_, _, causes) in _GARDEN.items() for cause in causes]
    truth = pd.DataFrame(edges, columns=["cause", "effect"])
    inputs = {"table.csv": table.to_csv(index=False), "truth.csv": truth.to_csv(index=False)}
    check_folder(arguments.out, [*FILES, *inputs], arguments.overwrite)
    print(f"{_STORY}\n")
    result = analyze(table, truth=edges, verify=3, **flags.given(analyze, arguments))
    write_files(arguments.out, inputs)
    finish(result, arguments)


def garden(seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    departures: dict[str, np.ndarray] = {}
    for name, (_, spread, causes) in _GARDEN.items():
        departures[name] = rng.normal(0, spread, _ROWS)
        for cause, effect in causes.items():
            departures[name] += effect * departures[cause]
    means = pd.Series({name: mean for name, (mean, _, _) in _GARDEN.items()})
    return (pd.DataFrame(departures) + means).drop(columns=_HIDDEN).round(1)
