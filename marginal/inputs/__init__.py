"""The one way in: from a table and what the user said of it to a checked, frozen value."""

from .advice import advised, advising
from .drawn import Pair, UsersDag, users_dag
from .measured import FollowUp, Measured, as_levels
from .mending import needed_mends
from .periods import switching_times
from .preparing import Inputs, prepare
from .stated import Stated
from .survival import cumulative_hazard
