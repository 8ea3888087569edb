"""The finished fits of an analysis on disk, so that a stopped run resumes.

Each file holds the fits that ended within a few seconds, and the description of their run.
docs/formats.md gives the format.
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
from pcalg_bridge.errors import listing
from pcalg_bridge.files import PathLike, write_atomically

from ...output import read_versioned, to_json
from ...resampling import Fit
from .fields import field, reading, require
from .fits import decode_fits, encode_fits

FORMAT_VERSION = 1
_PARTS = "fits-*.json"
_SHORTEST_WAIT, _LONGEST_WAIT = 1.0, 20.0  # Seconds that a finished fit may stay unsaved.


class OtherRun(InputError):
    """The checkpoints are those of another table or other settings."""


class Checkpoints:
    """A `Store` for the run that `description` identifies."""

    def __init__(self, folder: PathLike, nodes: Sequence[str], description: dict[str, Any]) -> None:
        self._folder, self._nodes = Path(folder), nodes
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
                stored = read_versioned(path, FORMAT_VERSION)
                with reading(path):
                    changes = self._changes(field(stored, "run", dict))
                    if not changes:
                        numbers = field(stored, "numbers", [int])
                        decoded = decode_fits(field(stored, "fits", dict), self._nodes)
                        require(len(numbers) == len(decoded), "its fits are not all numbered")
                        fits.update(zip(numbers, decoded, strict=True))
            except InputError as error:
                raise InputError(error.cause, "Delete that file to fit its part again.") from error
            if changes:
                raise OtherRun(
                    f"{self._folder} holds a stopped run that differs in {listing(changes)}",
                    "Repeat that run to resume it, choose another folder, or start afresh "
                    "(--overwrite, or delete the folder).",
                )
        return fits

    def add(self, number: int, fit: Fit) -> None:
        with self._turn:
            if not self._pending:
                wait = max(_SHORTEST_WAIT, (time.monotonic() - self._started) / 20)
                self._timer = threading.Timer(min(wait, _LONGEST_WAIT), self._save)
                self._timer.daemon = True
                self._timer.start()
            self._pending[number] = fit

    def _changes(self, stored: dict[str, Any]) -> list[str]:
        ours = self._description
        names = [name for name in {**ours, **stored} if stored.get(name) != ours.get(name)]
        named = [name for name in names if name != "plan"] or names  # The plan follows the rest.
        return [
            f"its {name}"
            if name in ("table", "knowledge", "plan")
            else f"{name} ({stored.get(name)} there, {ours.get(name)} here)"
            for name in named
        ]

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
                "fits": encode_fits(list(fits.values()), self._nodes),
            }
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                name = _PARTS.replace("*", uuid.uuid4().hex[:12])
                write_atomically(self._folder / name, to_json(document))
            except (OSError, InputError) as error:  # The run itself can still finish.
                warnings.warn(f"This run may not resume if it is stopped: {error}", stacklevel=1)


def discard(folder: PathLike) -> None:
    """Delete the checkpoints, and their folder unless it holds anything else."""
    for path in [*Path(folder).glob(_PARTS), *Path(folder).glob(f".{_PARTS}.*")]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        Path(folder).rmdir()
