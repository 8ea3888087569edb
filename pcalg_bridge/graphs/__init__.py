"""Graphs: PAGs, true DAGs, background knowledge, drawings and graph files."""

from .constraints import NO_TIER, Constraints
from .dag import as_dag, read_dag, true_ancestry
from .drawing import (
    CIRCLE_RADIUS,
    SAMPLE_SIZE,
    Drawing,
    Key,
    Line,
    drawing_svg,
    lay_out,
    sample_svg,
    svg_text,
)
from .formats import PARSERS, WRITERS, json_graph, read_pag, write_pag, writer_for
from .formats.matrix import from_causal_learn, to_causal_learn
from .formats.tetrad_knowledge import parse_knowledge, read_knowledge
from .knowledge import Knowledge, check_knowledge, constrain, knowledge_notes
from .labels import BOLD_WIDTH, one_line, short_labels, text_width, wrap
from .pag import PAG, Cycle, Edge, Mark, amat_in_order, check_names, default_names
from .patterns import for_columns, matching
