"""Lets a package import its modules only when they are used.

The command can then start R before it imports pandas, and the two take their time side by side.
"""

import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any


def on_first_use(package: str, *modules: str) -> Callable[[str], Any]:
    """A package's ``__getattr__``. It finds a submodule, or else the name in one of `modules`."""

    @functools.cache
    def find(name: str) -> Any:
        if name.isidentifier() and not name.startswith("_"):
            if importlib.util.find_spec(f"{package}.{name}"):
                return importlib.import_module(f"{package}.{name}")
            if name in vars(sys.modules[package]).get("__all__", [name]):
                for module in modules:
                    source = importlib.import_module(module, package)
                    if hasattr(source, name):
                        return getattr(source, name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
