"""An analysis as the user gets it: the object, its words, its files, and its report."""

from .prose import sentences as words
from .prose import terminal as text
from .analysis import FILES, Analysis, load_result
from .store.checkpoints import Checkpoints, OtherRun, discard
from .store.fields import field, reading, require
from .store.fits import decode_fits, encode_fits
