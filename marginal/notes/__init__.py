"""Signs that a table does not suit the analysis. Each kind of note has one detector."""

from .diagnostics import diagnose
