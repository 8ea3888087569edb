"""The runs that an analysis's answers rest on."""

from typing import NamedTuple

from ..scores import Run


class Runs(NamedTuple):
    main: Run  # Of FCI, or of the learner that the user named.
    second: Run | None  # Of the score search beside FCI.
    withheld: str | None  # Why the model of probability does not apply, or None.

    @property
    def with_dags(self) -> Run | None:
        """The run whose DAGs say what a size must be adjusted for, if there is one."""
        if self.second is not None:
            return self.second
        return self.main if self.main.fits[0].dag is not None else None
