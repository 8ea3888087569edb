"""Right or silent: a figure is printed only if it survives the other reading of each doubt.

doubt.py has the rule. The other modules each find one kind of doubt, from the table alone, and
docs/guide/supported.md lists them. benchmarks/awkward.py measures the outcome.
"""

from .curves import with_curves
from .designs import design_objection, order_objection, within_clusters
from .doubt import Doubt, claim_objection, first_objection
from .finding import Examined, diagnose, examine
