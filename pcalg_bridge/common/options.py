"""The options of one FCI fit."""

import math
import numbers
from collections.abc import Callable, Collection, Iterable
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any

from .errors import InputError, quoted

if TYPE_CHECKING:
    import pandas as pd

VARIANTS = ("fci", "ifci", "cfci", "mfci")
TIES = ("ambiguous", "noncollider")
PDSEP_COLLIDERS = ("plain", "conservative")
TESTS = ("fisher-z", "spearman", "mixed", "g-squared")
UNTESTABLE = ("dependent", "independent")

IndependenceTest = Callable[["pd.DataFrame", str, str, tuple[str, ...]], float]


@dataclass(frozen=True)
class FciOptions:
    """How to run FCI. The defaults are stock pcalg without selection bias.

    Parameters
    ----------
    variant : {"fci", "ifci", "cfci", "mfci"}, default "ifci"
        The order-dependent skeleton, the stable skeleton, conservative colliders, or colliders by
        majority rule.
    alpha : float, default 0.05
        Significance level of each independence test.
    prevent_cycles : bool, default False
        Decline any mark that would close a directed or almost directed cycle.
    ties : {"ambiguous", "noncollider"}, default "ambiguous"
        What ``"mfci"`` makes of a tied vote.
    pdsep_colliders : {"plain", "conservative"}, default "plain"
        How colliders are oriented before Possible-D-SEP. pcalg was conservative up to 2.7-6.
    max_set_size, max_pdsep_size : int, optional
        pcalg's ``m.max`` and ``pdsep.max``. By default there is no cap.
    selection_bias : bool, default False
        Apply orientation rules 5 to 7.
    test : {"fisher-z", "spearman", "mixed", "g-squared"} or callable, default "fisher-z"
        The independence test, or a function ``(table, x, y, given) -> p-value`` of column names.
    time_limit : float, optional
        Seconds after which a fit raises `FitTimeout`. By default there is no limit.
    untestable : {"dependent", "independent"}, default "dependent"
        What G-squared makes of a test with too few rows. If dependent, the set separates nothing;
        pcalg takes it as independent.
    keep_missing : bool, default False
        Hand missing cells to a user's own test or learner. The built-in tests always take them.

    Examples
    --------
    >>> from pcalg_bridge import FciOptions
    >>> options = FciOptions("cfci", alpha=0.01)
    >>> options.variant, options.alpha, options.prevent_cycles
    ('cfci', 0.01, False)
    """

    variant: str = "ifci"
    _: KW_ONLY
    alpha: float = 0.05
    prevent_cycles: bool = False
    ties: str = "ambiguous"
    pdsep_colliders: str = "plain"
    max_set_size: int | None = None
    max_pdsep_size: int | None = None
    selection_bias: bool = False
    test: str | IndependenceTest = "fisher-z"
    time_limit: float | None = None
    untestable: str = "dependent"
    keep_missing: bool = False

    def __post_init__(self) -> None:
        check_choice("variant", self.variant, VARIANTS)
        check_choice("ties", self.ties, TIES)
        check_choice("pdsep_colliders", self.pdsep_colliders, PDSEP_COLLIDERS)
        check_choice("untestable", self.untestable, UNTESTABLE)
        if not callable(self.test):
            check_choice("test", self.test, TESTS)
        checked: dict[str, Any] = {"alpha": check_between("alpha", self.alpha, 0, 1)}
        if self.time_limit is not None:
            checked["time_limit"] = check_between("time_limit", self.time_limit, 0, math.inf)
        for name in ("max_set_size", "max_pdsep_size"):
            if getattr(self, name) is not None:
                checked[name] = check_count(name, getattr(self, name))
        for name in ("prevent_cycles", "selection_bias", "keep_missing"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}")
            checked[name] = bool(getattr(self, name))
        for name, value in checked.items():  # NumPy's scalars become Python's.
            object.__setattr__(self, name, value)
        if self.prevent_cycles and self.selection_bias:
            raise InputError("prevent_cycles cannot be combined with selection_bias")

    @classmethod
    def paper(cls, variant: str = "mfci", **changes: Any) -> "FciOptions":
        """The options of Roumpelaki et al. (2016).

        Parameters
        ----------
        variant : str, default "mfci"
        **changes
            Any other options, which replace the paper's.

        Examples
        --------
        >>> from pcalg_bridge import FciOptions
        >>> options = FciOptions.paper(alpha=0.01)
        >>> options.variant, options.alpha, options.prevent_cycles
        ('mfci', 0.01, True)
        """
        additions: dict[str, Any] = {
            "prevent_cycles": True,
            "ties": "noncollider",
            "pdsep_colliders": "conservative",
        }
        return cls(variant, **additions | changes)


def describe_options(options: FciOptions) -> dict[str, Any]:
    """The options as JSON values; a function stands as its name."""
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    if callable(options.test):
        values["test"] = function_name(options.test)
    return values


def function_name(function: Callable[..., Any]) -> str:
    return f"function {getattr(function, '__name__', type(function).__name__)}"


def check_options(options: object, default: FciOptions) -> FciOptions:
    if options is None:
        return default
    if not isinstance(options, FciOptions):
        raise InputError(f"options must be an FciOptions, not {options!r}")
    return options


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {quoted(choices)}, not {value!r}")


def check_count(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def check_between(name: str, value: Any, low: float, high: float) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (real and low < value < high):
        span = f"above {low}" if high == math.inf else f"strictly between {low} and {high}"
        raise InputError(f"{name} must be a number {span}, not {value!r}")
    return float(value)


def distinct(name: str, values: Any, *, may_be_empty: bool = False) -> tuple[Any, ...]:
    """One value or several, without repeats."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    listed = tuple(dict.fromkeys(values if several else [values]))
    if not (listed or may_be_empty):
        raise InputError(f"{name} must not be empty")
    return listed
