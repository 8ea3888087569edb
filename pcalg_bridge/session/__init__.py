"""R: the embedded session, interrupts, and the calls of pcalg's functions."""

from .embedded import describe, has_started, script_path, start_in_background, version_notes
from .environment import environment, users_own_r_files
from .fits import (
    UNCOUNTED,
    Outcome,
    ambiguous_rows,
    build_pag,
    constraints_for,
    fci,
    fit_notes,
    keep_required_edges,
    orient,
    p_value,
    p_values,
    run_fci,
    run_learner,
    warn,
)
from .interrupts import deferred_ctrl_c, time_limit
from .memory import TO_FIND_MEMORY, lacks_memory
from .oracles import oracle_pag, pag2anc
from .simulation import simulate
