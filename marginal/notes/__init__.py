"""What the user is told beside a result or a refusal: notes, and the flags that settle things."""

from .flags import IN_FLAGS, as_flags, refusal, with_remedies
from .note import KINDS, SHORT_WIDTH, Note, Reach, as_note, one_line
