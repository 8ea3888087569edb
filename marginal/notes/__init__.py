"""Signs that a table does not suit the analysis. Each kind of note has one detector.

A detector reads the table alone, so its note depends on no learner, alpha or probability.
docs/reference/notes.md lists the kinds, and benchmarks/notes.py measures them.
"""

from .diagnostics import diagnose
