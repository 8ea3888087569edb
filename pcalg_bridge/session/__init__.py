"""R: the embedded session, interrupts, and the calls of pcalg's functions."""

from typing import TYPE_CHECKING

from ..common import on_first_use
from .embedded import (
    describe,
    has_started,
    script_path,
    start_in_background,
    thread_pools,
    version_notes,
)
from .environment import environment, users_own_r_files
from .interrupts import deferred_ctrl_c, time_limit

if TYPE_CHECKING:
    from .dags import oracle_pag, pag2anc, simulate
    from .fits import (
        UNCOUNTED,
        Outcome,
        ambiguous_rows,
        build_pag,
        constraints_for,
        fci,
        fit_and_notes,
        fit_notes,
        keep_required_edges,
        orient,
        p_value,
        p_values,
        run_fci,
        run_learner,
        warn,
    )
    from .survival import Cohort, cox_fit, cox_refits


__getattr__ = on_first_use(__name__, ".fits", ".dags", ".survival")
