"""What a PAG says of ancestry: its relations, the reasons for them, and whether they can hold."""

from .paths import path_text, possible_steps, shortest_path
from .relations import (
    AMBIGUOUS,
    ANCESTRAL,
    NON_ANCESTRAL,
    RULES,
    VERDICTS,
    Relations,
    known_relations,
    relations,
)
from .support import Supports
from .validity import conflicts, is_valid, validity_notes
