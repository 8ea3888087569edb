"""The versions that a result records."""

import functools
import platform
from collections.abc import Iterable
from importlib import metadata

from pcalg_bridge.session import describe

_LIBRARIES = ("pcalg-bridge", "rpy2", "numpy", "pandas", "numba", "scikit-learn")


@functools.cache
def versions(with_r: bool = True) -> dict[str, str]:
    r = {name: describe()[name][0] for name in ("R", "pcalg")} if with_r else {}
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return r | {"python": platform.python_version()} | libraries


def merge(reports: Iterable[dict[str, str]]) -> dict[str, str]:
    """Workers may run on other machines, so a version that differs is listed each way."""
    seen: dict[str, set[str]] = {}
    for report in sorted(reports, key=len, reverse=True):  # R leads, whichever fit ends first.
        for name, version in report.items():
            seen.setdefault(name, set()).add(version)
    return {name: ", ".join(sorted(found)) for name, found in seen.items()}
