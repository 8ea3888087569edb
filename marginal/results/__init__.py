"""An analysis as the user gets it: the object, its tables, its prose, its files and its report."""

from .analysis import FILES, Analysis, load_result
from .findings import Findings
from .prose import terminal, vocabulary
from .prose.explanation import Explainer
from .store.checkpoints import Checkpoints, OtherRun, discard
from .store.fields import field, reading, require
