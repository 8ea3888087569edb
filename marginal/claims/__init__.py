"""From the runs to what a researcher asks: how likely each claim is, which way, and how much."""

from .answers import Answers, answers_for
from .effects import Effect
from .runs import Runs
from .scope import OutOfScope, check_model_applies, second_design
from .verdicts import LIKELY, OPEN, POSSIBLE, VERDICTS, verdicts, weakest_link
from .votes import Votes, votes_of
