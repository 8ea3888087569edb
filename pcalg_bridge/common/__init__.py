"""What every part needs: errors, caveats, FCI's options, files, and the compiler."""

from .advice import TO_SHORTEN_A_FIT
from .compiling import compiled
from .errors import (
    Caveat,
    FitError,
    FitTimeout,
    InputError,
    Problem,
    RError,
    SetupError,
    error_of,
    joined,
    lacks_memory,
    listing,
    quoted,
    with_nearest,
)
from .files import PathLike, as_cell, from_cell, naming, read_text, write_atomically
from .lazy import on_first_use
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
