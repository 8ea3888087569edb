"""Tells a lack of memory from other failures. Each library has its own words for it."""

import re

TO_FIND_MEMORY = (
    "An analysis needs about 1 GB, and more for a large table or more --jobs. Free some memory, "
    "raise the limit of the job or container, or use fewer --jobs, rows or columns."
)
_WORDS = re.compile(
    r"(?:cannot|could not|unable to|failed to) allocate|failed to map segment|cannot map zero-fill"
    r"|out of memory|memory exhausted|bad_alloc|can't start new thread",
    re.IGNORECASE,
)


def lacks_memory(failure: object) -> bool:
    """`failure` is an exception, or its message."""
    return isinstance(failure, MemoryError) or bool(_WORDS.search(str(failure)))
