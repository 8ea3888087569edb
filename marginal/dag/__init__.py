"""A DAG that the user drew: its check against the table, and the adjustment that it implies."""

from .check import TRIVIAL, DagCheck, Independence, check_dag, check_has_a_test
from .drawing import dag_svg
from .graph import UsersDag, descendants, marked, users_dag
from .mending import ARROWS, EITHER_WAY, HIDDEN_CAUSE
from .separation import adjustment_set
