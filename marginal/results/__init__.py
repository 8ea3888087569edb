"""What an analysis holds, and how it is kept on disk. `marginal.views` shows it."""

from .findings import Findings
from .store import result_file
from .store.checkpoints import Checkpoints, OtherRun, discard
