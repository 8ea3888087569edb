"""From a skeleton to a PAG and its relations, compiled. docs/internals/engine.md has the method."""

from .schedule import orient, orient_rows
from .verdicts import ancestry
