"""A result as people see it: its tables, its prose and its report."""

from .columns import dag_check_table, effects_table, estimates_table, table_of
from .prose import terminal, vocabulary
from .prose.explanation import Explainer
from .prose.methods_paragraph import methods_text
from .prose.summary import summary
from .prose.terminal import Text
from .report.figures import RANKINGS
from .report.page import notebook_html, report_files
