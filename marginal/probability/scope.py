"""Where the model of probability applies: on the settings and sizes that it was checked on.

benchmarks/simulated.py draws its tables within these limits. Widen them only together with it.
"""

import math
from dataclasses import replace

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.independence import Correlations, checked_table

from ..learners import Boss, Fci
from ..resampling import Design, check_sizes

MOST_COLUMNS = 200
LEAST_ROWS, MOST_ROWS = 20, 100_000
LEAST_RESAMPLES = 5  # With fewer, no score has a range that leaves out 0, so nothing is claimed.
ENOUGH_RESAMPLES = 50
LEAST_ALPHA, MOST_ALPHA = 0.01, 0.05
LEAST_CAP = 2
# A fit of boss takes time about as the square of the columns, and of a column's parents.
_WIDE = 60  # Columns.
_BOSS_RESAMPLES = {_WIDE: 100, MOST_COLUMNS: ENOUGH_RESAMPLES, math.inf: 20}  # By most columns.
_MOST_PARENTS_IF_WIDE = 10
_FIXED_OPTIONS = (
    *("variant", "prevent_cycles", "ties", "pdsep_colliders"),
    *("max_pdsep_size", "untestable"),
)


class OutOfScope(Exception):
    """The model does not apply. The message ends the sentence "There is no probability, since"."""


def second_design(design: Design) -> Design:
    """How boss runs beside the `design` of FCI. It raises OutOfScope if it cannot.

    Sizes need its DAGs, so it runs also where the model does not apply. On a wide table it gets
    fewer resamples, and a cap on parents, of which nearly dependent columns would have dozens.
    """
    if not isinstance(design.learner, Fci):
        raise OutOfScope("it needs both default learners, and you named one")
    if not design.table.compiled:
        raise OutOfScope("the model was checked only with the built-in tests")
    if not design.has_rows:
        raise OutOfScope("a covariance matrix has no rows to redraw")
    if not design.sizes:
        raise OutOfScope("it needs three columns or more")
    options = design.learner.options
    columns = len(design.table.nodes)
    affordable = next(count for most, count in _BOSS_RESAMPLES.items() if columns <= most)
    resamples = min(design.resamples or affordable, affordable)
    cap = options.max_set_size
    if columns > _WIDE and (cap is None or cap > _MOST_PARENTS_IF_WIDE):
        options = replace(options, max_set_size=_MOST_PARENTS_IF_WIDE)
    table = design.table  # On the same table, both learners share each bootstrap sample.
    if not isinstance(table.full, Correlations):
        # G-squared takes every column for a category, so the score does too.
        options = replace(options, test="mixed")
        try:
            table = checked_table(table.frame.astype("category"), options)
        except InputError as error:
            raise OutOfScope(f"the score search cannot use this table ({error.cause})") from error
    boss = Boss(options, design.learner.rule, design.learner.constraints)
    return replace(design, table=table, learner=boss, resamples=resamples)


def check_model_applies(design: Design) -> None:
    """For a `design` that has a `second_design`. It raises OutOfScope with the reason."""
    _check_method(design)
    _check_size(design)


def _check_method(design: Design) -> None:
    options, paper = design.learner.options, FciOptions.paper()
    usual = {name: getattr(options, name) == getattr(paper, name) for name in _FIXED_OPTIONS}
    usual |= {
        "alpha": LEAST_ALPHA <= options.alpha <= MOST_ALPHA,
        "max_set_size": options.max_set_size is None or options.max_set_size >= LEAST_CAP,
        "rule": design.learner.rule == "extended",
        "marginal_sizes": design.sizes[-1] == check_sizes(None, len(design.table.nodes))[-1],
        "keep_order": not design.keep_order,
        "plain_bootstrap": not design.plain_bootstrap,
    }
    unusual = [name for name, is_usual in usual.items() if not is_usual]
    stock = FciOptions()
    if all(getattr(options, name) == getattr(stock, name) for name in _FIXED_OPTIONS):
        raise OutOfScope(
            "the model needs the paper's FCI, and these options are stock pcalg's, as "
            "FciOptions() gives them. A keyword such as alpha=0.01 changes only that"
        )
    if unusual:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in unusual)
        raise OutOfScope(f"the model was not checked with your choice of {flags}")


def _check_size(design: Design) -> None:
    if design.resamples is not None and design.resamples < LEAST_RESAMPLES:
        raise OutOfScope(f"it needs --resamples of {LEAST_RESAMPLES} or more")
    if len(design.table.nodes) > MOST_COLUMNS:
        raise OutOfScope(f"the model was checked on at most {MOST_COLUMNS} columns")
    if not LEAST_ROWS <= design.table.rows <= MOST_ROWS:
        raise OutOfScope(f"the model was checked on {LEAST_ROWS} to {MOST_ROWS:,} rows")
