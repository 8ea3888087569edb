"""The probability that a learned claim is true, by a model of what two learners find."""

from .learned import Described, Learned, describe, learned_probability
from .runs import Runs
from .scope import OutOfScope, check_model_applies, second_design
