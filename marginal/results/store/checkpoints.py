"""The finished fits of an analysis on disk, so that a stopped run resumes.

Each file holds the fits that ended within a few seconds, and the description of their run.
docs/reference/formats.md gives the format.
"""

import json
import threading
import time
import uuid
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pcalg_bridge import FitTimeout, InputError
from pcalg_bridge.common import PathLike, listing, write_atomically
from pcalg_bridge.independence import Correlations

from ...output import field, opened, require, to_json
from ...resampling import Fit, Request
from .fits import decode_fits, encode_fits

FORMAT_VERSION = 3
_PARTS = "fits-*.json"
# The same command may now pick another test, or read a knowledge file otherwise.
_READ_OTHERWISE_SINCE_FORMAT_1 = {"test", "knowledge"}
_TO_REFIT = "Delete that file to fit its part again."
_SHORTEST_WAIT, _LONGEST_WAIT = 1.0, 20.0  # Seconds that a finished fit may stay unsaved.


class OtherRun(InputError):
    """The checkpoints are damaged, or those of another table or other settings."""


class Checkpoints:
    """A `Store` for the fits of `requests`, in the run that `description` identifies."""

    def __init__(
        self, folder: PathLike, requests: Sequence[Request], description: dict[str, Any]
    ) -> None:
        self._folder, self._nodes = Path(folder), requests[0].table.nodes
        self._requests = list(dict.fromkeys(requests))  # A fit's number is its place here.
        self._description = json.loads(json.dumps(description))
        self._pending: dict[int, Fit] = {}
        self._started = time.monotonic()
        # Two locks, so that no worker waits while a file is packed and written.
        self._turn, self._writing = threading.Lock(), threading.RLock()
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
        with self._writing:
            if isinstance(error, FitTimeout):  # The full fit needs other settings, so none resumes.
                discard(self._folder)
            elif error is not None or self._folder.exists():
                self._save()
            self._take_pending()  # A timer that has already rung is to find nothing.

    def load(self) -> dict[int, Fit]:
        fits: dict[int, Fit] = {}
        for path in sorted(self._folder.glob(_PARTS)):
            try:
                with opened(path, FORMAT_VERSION, _TO_REFIT) as stored:
                    changes, found = self._read(stored)
            except InputError as error:
                raise OtherRun(error.cause, _TO_REFIT) from error
            if changes:
                raise OtherRun(
                    f"{self._folder} holds a stopped run that differs in {listing(changes)}",
                    "Repeat that run to resume it, choose another folder, or start afresh "
                    "(--overwrite, or delete the folder).",
                )
            fits |= found
        return fits

    def add(self, number: int, fit: Fit) -> None:
        with self._turn:
            if not self._pending:
                wait = max(_SHORTEST_WAIT, (time.monotonic() - self._started) / 20)
                self._timer = threading.Timer(min(wait, _LONGEST_WAIT), self._save)
                self._timer.daemon = True
                self._timer.start()
            self._pending[number] = fit

    def _read(self, stored: dict[str, Any]) -> tuple[list[str], dict[int, Fit]]:
        """How a file's run differs from this one or, if it does not, the fits that apply."""
        run, ours = field(stored, "run", dict), self._description
        first_format = stored["format_version"] == 1
        if first_format:
            run = run | {"plain_bootstrap": ours["plain_bootstrap"]}
        names = [name for name in {**ours, **run} if run.get(name) != ours.get(name)]
        if first_format and names and set(names) <= _READ_OTHERWISE_SINCE_FORMAT_1:
            return [], {}
        if names:
            named = [name for name in names if name != "plan"] or names  # It follows the rest.
            return [_change(name, run.get(name), ours.get(name)) for name in named], {}
        numbers = field(stored, "numbers", list[int])
        decoded = decode_fits(field(stored, "fits", dict), self._nodes)
        require(len(numbers) == len(decoded), "its fits are not all numbered")
        fits = {}
        for number, fit in zip(numbers, decoded, strict=True):
            require(0 < number < len(self._requests), "a fit's number is not in the plan")
            request = self._requests[number]
            drawn = {self._nodes[k] for k in request.draw.columns}
            planned = fit.kind == request.draw.kind and drawn.issuperset(fit.variables)
            require(planned, "a fit is not the one that its number names")
            if _is_unchanged(request, since=stored["format_version"]):
                fits[number] = fit
        return [], fits

    def _take_pending(self) -> dict[int, Fit]:
        with self._turn:
            fits, self._pending = self._pending, {}
        return fits

    def _save(self) -> None:
        with self._writing:
            fits = self._take_pending()
            if not fits:
                return
            document = {
                "format_version": FORMAT_VERSION,
                "run": self._description,
                "numbers": list(fits),
                "fits": encode_fits(list(fits.values()), self._nodes, level=1),  # Soon deleted.
            }
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                name = _PARTS.replace("*", uuid.uuid4().hex[:12])
                write_atomically(self._folder / name, to_json(document))
            except (OSError, InputError) as error:  # The run itself can still finish.
                warnings.warn(f"This run may not resume if it is stopped: {error}", stacklevel=1)


def _change(name: str, there: object, here: object) -> str:
    is_a_digest = name in ("table", "knowledge", "plan")
    return f"its {name}" if is_a_digest else f"{name} ({there} there, {here} here)"


def _is_unchanged(request: Request, since: int) -> bool:
    """Whether a fit from a checkpoint of that format is the one that would be made today."""
    table, learner, draw = request.table, request.learner, request.draw
    if since > 1:  # In format 2, EM gave tightly related columns a larger ridge.
        return since > 2 or not (table.missing.any() and isinstance(table.full, Correlations))
    # Format 1 took redrawn rows for fresh ones. Gaps, rare levels, required edges and the penalty
    # of a score are also handled otherwise now.
    if learner.needs_correlations or (draw.row_seed is not None and not draw.plain):
        return False
    has_required = learner.constraints is not None and learner.constraints.required.any()
    return not (table.missing.any() or has_required or learner.options.test == "mixed")


def discard(folder: PathLike) -> None:
    """Delete the checkpoints, and their folder unless it holds anything else."""
    for path in [*Path(folder).glob(_PARTS), *Path(folder).glob(f".{_PARTS}.*")]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        Path(folder).rmdir()
