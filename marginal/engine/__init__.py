"""From a sample to a PAG: the choice of engine, all compiled code, and pcalg's checks of it."""

from .checks import EngineMismatch, confirm_marks, verify
from .choice import ENGINES, ancestry, choose_engine, gather_evidence, run_engine, run_score_search
from .evidence import REASONS, Evidence
from .running import cancelled, is_warming_up
