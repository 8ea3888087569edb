"""A result as people see it: its tables, its prose and its report."""

from . import tables
from .prose import terminal, vocabulary
from .prose.explanation import Explainer
from .prose.methods_paragraph import methods_and_references
from .prose.summary import summary
from .prose.terminal import Text
from .report.page import notebook_html, report_files
