"""Advice in Python's terms. By these names a command can give its own flags instead."""

TO_SHORTEN_A_FIT = (
    "Cap the size of conditioning sets (max_set_size=3), or raise time_limit. No cap limits the "
    "votes on colliders; variant='ifci' with pdsep_colliders='plain' takes no votes."
)
TO_CAP_THE_SETS = "Choose fewer columns, or cap the size of conditioning sets (max_set_size)."
TO_FIND_MEMORY = (
    "An analysis needs about 1 GB, and more for a large table or more workers. Free some memory, "
    "raise the limit of the job or container, or use fewer workers, rows or columns."
)
TO_NAME_THE_FORMAT = "Say which with format=."
TO_READ_KNOWLEDGE = "Pass it to read_knowledge."
TO_INSTALL_PCALG = "Install pcalg by running this package's r/install.R with Rscript."
TO_INSTALL_R = "Install R (on Debian or Ubuntu: `sudo apt-get install r-base-dev`), then pcalg."
