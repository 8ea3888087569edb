"""Groups of flags that several commands share.

Each flag is an argument of one Python function, and `given` hands a function all of its flags
that were set. So a flag whose argument is gone raises, and defaults stand only in Python.
"""

import argparse
import inspect
from collections.abc import Callable
from typing import Any

from pcalg_bridge import FciOptions
from pcalg_bridge.common import PDSEP_COLLIDERS, TESTS, TIES, UNTESTABLE, VARIANTS
from pcalg_bridge.graphs import PARSERS

from ..ancestry import RULES
from ..engine import ENGINES
from ..inputs import Stated
from ..tables import read_table

Parser = argparse.ArgumentParser
Function = Callable[..., Any]
SWITCH = argparse.BooleanOptionalAction
DEFAULT_TIME_LIMIT = 600.0
_FCI: dict[str, tuple[str, dict[str, Any]]] = {
    "variant": ("the kind of FCI", {"choices": VARIANTS}),
    "alpha": ("the significance level", {"type": float, "metavar": "P"}),
    "test": ("the independence test (default: the one that suits the columns)", {"choices": TESTS}),
    "untestable": ("what a g-squared test with too few rows counts as", {"choices": UNTESTABLE}),
    "max_set_size": ("cap the size of conditioning sets", {"type": int, "metavar": "N"}),
    "max_pdsep_size": ("skip any larger Possible-D-SEP", {"type": int, "metavar": "N"}),
    "prevent_cycles": ("decline marks that would close a cycle", {"action": SWITCH}),
    "ties": ("what mfci makes of a tied vote", {"choices": TIES}),
    "pdsep_colliders": ("colliders before Possible-D-SEP", {"choices": PDSEP_COLLIDERS}),
    "selection_bias": ("allow for selection bias", {"action": SWITCH}),
    "time_limit": ("the limit for each fit", {"type": float, "metavar": "SECONDS"}),
}


class Group:
    """A titled group of flags that are arguments of `function`."""

    def __init__(self, parser: Parser, title: str, function: Function, **defaults: Any) -> None:
        self._group, self._function = parser.add_argument_group(title), function
        parameters = inspect.signature(function).parameters
        self.defaults = {name: each.default for name, each in parameters.items()} | defaults

    def add(self, flag: str, text: str, *, name: str | None = None, **details: Any) -> None:
        name = name or flag.removeprefix("--").replace("-", "_")
        default = self.defaults[name]  # Fails as the parser is built if the argument is gone.
        has_default = default not in (None, ()) and default is not False
        if "nargs" in details:
            details.setdefault("action", "extend")
        if details.get("action") == SWITCH:
            text += f" ({'on' if default else 'off'} by default)"
        elif has_default and "(default" not in text:
            shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
            text += f" (default: {shown})"
        dest = f"{self._function.__name__}.{name}"
        self._group.add_argument(flag, dest=dest, default=None, help=text, **details)

    def number(self, flag: str, text: str, **details: Any) -> None:
        usual: dict[str, Any] = {"type": int, "metavar": "N"}
        self.add(flag, text, **usual | details)

    def switch(self, flag: str, text: str) -> None:
        self.add(flag, text, action="store_true")


def given(function: Function, arguments: argparse.Namespace) -> dict[str, Any]:
    prefix = f"{function.__name__}."
    return {
        dest.removeprefix(prefix): value
        for dest, value in vars(arguments).items()
        if dest.startswith(prefix) and value is not None
    }


def table(parser: Parser, *, rows: bool = False, **several: Any) -> None:
    """The file, the design of its study, and how to read it. `rows` adds clusters and time."""
    formats = "a CSV, TSV, Excel, Parquet, Stata, SPSS or SAS file, or Tetrad's covariance file"
    parser.add_argument("table", metavar="DATA", help=formats, **several)
    names: dict[str, Any] = {"nargs": "+", "metavar": "NAME"}
    group = Group(parser, "the design of the study", Stated)
    tier = "columns that belong to one time, or patterns like 'w1_*'; repeat it, earliest first"
    group.add("--tier", tier, name="tiers", action="append", **names)
    group.add("--randomized", "columns that chance alone set, such as the arm of a trial", **names)
    if rows:
        cluster = "the column that says which rows belong together, such as a clinic or a subject"
        group.add("--cluster", cluster, metavar="NAME")
        time = "the column of times or dates; each time is analysed against those before it"
        group.add("--time", time, metavar="NAME")
        lags = "how many times before (default: 1); without --time, the rows are in order"
        group.number("--lags", lags)
    group.add("--knowledge", "a knowledge file in Tetrad's format", metavar="FILE")

    group = Group(parser, "reading the table", read_table)
    group.add("--columns", "use only these columns", **names)
    group.add("--drop", "leave these columns out", **names)
    group.add("--categorical", "read these columns' numbers as categories", **names)
    group.switch("--drop-missing", "drop rows with missing cells")
    markers = "NAME=VALUE marks a missing cell in one column; VALUE in all, in place of NA"
    group.add("--missing", markers, nargs="+", metavar="[NAME=]VALUE")
    group.number("--header", "the row that holds the names, from 1", metavar="ROW")
    group.switch("--no-header", "there are no names; use X1, X2, ...")
    group.number("--skip", "leave these rows of the file out", nargs="+", metavar="ROW")
    group.add("--delimiter", "the character between cells, or 'tab'", metavar="CHAR")
    group.add("--decimal", "the decimal mark: . or ,", metavar="CHAR")
    group.add("--encoding", "the text encoding (default: UTF-8)", metavar="NAME")
    group.add("--sheet", "the sheet of a workbook", metavar="NAME")


def fci(parser: Parser, defaults: FciOptions, *, without: tuple[str, ...] = ()) -> None:
    shown = vars(defaults) | {"time_limit": DEFAULT_TIME_LIMIT}
    fci_flags(Group(parser, "FCI", FciOptions, **shown), *(n for n in _FCI if n not in without))


def fci_flags(group: Group, *names: str) -> None:
    for name in names:
        text, details = _FCI[name]
        group.add(f"--{name.replace('_', '-')}", text, **details)


def rule(parser: Parser) -> None:
    text = "the rule for ancestral claims (default: extended)"
    parser.add_argument("--rule", choices=RULES, default="extended", help=text)


def truth(parser: Parser, **several: Any) -> None:
    group = parser.add_argument_group("scoring against a known truth")
    text = "a file with the true DAG; to test one that you drew, use analyze --dag"
    group.add_argument("--truth", metavar="GRAPH", help=text, **several)
    text = "its format, or that of --dag, if the content does not show"
    group.add_argument("--truth-format", choices=list(PARSERS), help=text)


def overwrite(parser: Parser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


def resampling(parser: Parser, function: Function) -> None:
    group = Group(parser, "resampling", function)
    sizes = "how many variables the marginals keep (default: 90%% and 75%% of them)"
    group.number("--marginal-sizes", sizes, nargs="+")
    group.number("--resamples", "resamples of each kind and size")
    group.number("--seed", "the random seed")
    group.add("--rule", "the rule for ancestral claims", choices=RULES)
    engines = "compiled code, or pcalg::fci for every fit (default: fast)"
    group.add("--engine", engines, choices=ENGINES)
    if "keep_order" in group.defaults:  # The paper's study always does both.
        group.switch("--keep-order", "give every resample the table's order of columns")
        plain = "the paper's bootstrap, which often joins unrelated columns"
        group.switch("--plain-bootstrap", plain)


def running(parser: Parser, function: Function) -> None:
    group = Group(parser, "running", function)
    group.number("--jobs", "workers (default: one per core)", name="n_jobs")
    group.add("--scheduler", "run on this dask scheduler", metavar="ADDRESS")


def verification(parser: Parser, function: Function) -> None:
    group = Group(parser, "checking the fast engine", function)
    group.number("--verify", "run N fits again through pcalg::fci")
    group.number("--verify-time-limit", "the limit for each", type=float, metavar="SECONDS")
