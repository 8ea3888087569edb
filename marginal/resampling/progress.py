"""A progress bar in a terminal, and a forecast for a long run, also where output is piped.

Only ordinary fits foretell the rest. Starting R and the workers, compiling, and the full table's
fit with its checks can each take as long as thousands of them. So the clock starts when the first
task ends, and starts again after any such work.
"""

import math
import sys
import threading
import time
from typing import Self

from tqdm.auto import tqdm

from ..engine import is_warming_up
from .workers import Workers

_LOOK_EVERY = 0.5  # All times are in seconds.
_SHORTEST_WATCH = 8.0
_LONG_WAIT = 30.0  # After this, even a few finished fits, or none, tell something.
_WORTH_SAYING, _WORTH_SHORTENING = 20.0, 120.0  # Of the time that remains.
_ENOUGH_PER_WORKER = 10


class Forecast:
    """What is worth saying of a run, and when. Times count from its start."""

    def __init__(self, wanted: int, unit: str, workers: Workers, advice: str) -> None:
        self._wanted, self._unit, self._workers, self._advice = wanted, unit, workers, advice
        self._done = 0
        self._watched_from, self._done_before = 0.0, 0
        self._last_ready = 0.0  # When nothing was last being compiled.
        self._foretold = 0.0  # The length of the whole run, as last announced.
        self._said: set[str] = set()

    def record(self, now: float, count: int, ordinary: bool) -> None:
        """`count` more fits have ended."""
        first = self._done == 0
        self._done += count
        if first or not ordinary:
            self._watch_from(now)

    def extend(self, count: int) -> None:
        self._wanted += count

    def news(self, now: float, compiling: bool) -> list[str]:
        if compiling:
            self._watch_from(now)
            if now - self._last_ready < _SHORTEST_WATCH:  # It may only be loading compiled code.
                return []
            return self._once("Compiling the fast engine, once only, in a minute or two.")
        self._last_ready = now
        if self._done:
            return self._outlook(now)
        if now - self._watched_from < _LONG_WAIT:
            return []
        text = f"No {self._unit} has ended in {_span(_LONG_WAIT)}, so the run may take far longer."
        return self._once(text) + self._once(self._advice)

    def _outlook(self, now: float) -> list[str]:
        watched, ended = now - self._watched_from, self._done - self._done_before
        if watched < _SHORTEST_WATCH:
            return []
        workers = self._workers.count
        enough = ended >= _ENOUGH_PER_WORKER * workers
        if not enough and watched < _LONG_WAIT:
            return []
        # Those under way count as ended, so that a forecast from few fits errs on the short side.
        waiting = max(self._wanted - self._done - workers, 0)
        remaining = waiting * watched / (ended + workers)
        whole = now + remaining
        longer = whole > 2 * self._foretold
        shorter = enough and whole < self._foretold / 2
        if remaining < _WORTH_SAYING or not (longer or shorter):
            return []
        self._foretold = whole
        lines = [
            f"After {_span(now)}, with {self._done:,} of {self._wanted:,} {self._unit}s done, this "
            f"run looks like taking {'about' if enough else 'over'} {_span(whole)}."
        ]
        if remaining >= _WORTH_SHORTENING:
            lines += self._once(self._advice)
        return lines

    def _watch_from(self, now: float) -> None:
        self._watched_from, self._done_before = now, self._done

    def _once(self, text: str) -> list[str]:
        if text in self._said:
            return []
        self._said.add(text)
        return [text]


class Progress:
    """Shows the bar and prints the forecast, for `total` units of which `done` are resumed."""

    def __init__(self, workers: Workers, total: int, unit: str, done: int, advice: str) -> None:
        hidden = None if workers.progress is None else not workers.progress  # None: if piped.
        self._bar = tqdm(total=total, initial=done, unit=unit, disable=hidden, leave=False)
        self._silent = workers.progress is False
        self._resuming = f"Resuming: {done:,} of {total:,} {unit}s were done." if done else ""
        self._forecast = Forecast(total - done, unit, workers, advice)
        self._started = time.monotonic()
        self._turn, self._over = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        if not self._silent:
            if self._resuming:
                tqdm.write(self._resuming, file=sys.stderr)
            threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._bar.close()

    def update(self, count: int = 1, *, ordinary: bool = True) -> None:
        with self._turn:
            self._forecast.record(time.monotonic() - self._started, count, ordinary)
        self._bar.update(count)

    def extend(self, count: int) -> None:
        """So many more are wanted."""
        with self._turn:
            self._forecast.extend(count)
        self._bar.total += count

    def _watch(self) -> None:
        while not self._over.wait(_LOOK_EVERY):
            with self._turn:
                lines = self._forecast.news(time.monotonic() - self._started, is_warming_up())
            if lines:
                tqdm.write(" ".join(lines), file=sys.stderr)


def _span(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{math.floor(seconds)} s"
