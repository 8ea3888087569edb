"""What every part needs: errors, caveats, FCI's options, files, and the compiler."""

from typing import TYPE_CHECKING

from .caveats import Caveat
from .errors import (
    TO_SHORTEN_A_FIT,
    FitError,
    FitTimeout,
    InputError,
    Problem,
    RError,
    SetupError,
    error_of,
    joined,
    listing,
    quoted,
    with_nearest,
)
from .files import PathLike, as_cell, from_cell, naming, read_text, write_atomically
from .lazy import on_first_use

if TYPE_CHECKING:
    from .compiling import compiled
    from .options import (
        PDSEP_COLLIDERS,
        TESTS,
        TIES,
        UNTESTABLE,
        VARIANTS,
        FciOptions,
        check_between,
        check_choice,
        check_count,
        check_options,
        describe_options,
        distinct,
        function_name,
    )

__getattr__ = on_first_use(__name__, ".options", ".compiling")
