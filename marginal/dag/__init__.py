"""A DAG that the user drew: its check against the table, and the adjustment that it implies."""

from .check import TRIVIAL, DagCheck, Independence, check_dag
from .drawing import dag_svg
from .mending import ARROWS, EITHER_WAY, HIDDEN_CAUSE
from .separation import adjustment_set
