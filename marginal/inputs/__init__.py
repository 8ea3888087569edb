"""The one way in: from a table and what the user said of it to a checked, frozen value."""

from .advice import advised, advising
from .preparing import Inputs, prepare
from .stated import Stated
