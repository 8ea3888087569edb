"""Environment variables that keep a folder of someone else's data from running code.

R reads ``.Rprofile`` and ``.Renviron`` from the working folder unless it is told of others, and
the second can name any profile or library. rpy2 starts a plain ``Rscript`` there too.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


def users_own_r_files() -> dict[str, str]:
    """The variables that name the user's start-up files, wherever R starts."""
    return {
        "R_PROFILE_USER": os.environ.get("R_PROFILE_USER") or "~/.Rprofile",
        "R_ENVIRON_USER": os.environ.get("R_ENVIRON_USER") or "~/.Renviron",
    }


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set these variables for the block, and for every process that starts in it."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
