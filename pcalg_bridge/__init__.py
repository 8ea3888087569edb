"""R's pcalg from Python."""

from ._errors import FitError, FitTimeout, InputError, RError, SetupError
from ._fci import fci
from ._options import FciOptions
from ._pag import PAG, Cycle, Edge, Mark
from ._simulate import simulate
