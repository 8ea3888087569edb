"""A progress bar in a terminal, and a forecast for a long run, also where output is piped."""

import math
import sys
import threading
import time
from typing import Self

from tqdm.auto import tqdm

from ..engine import is_warming_up
from .workers import Workers

_EVERY = 9.0  # Seconds between forecasts.
_WORTH_SAYING = 20.0  # Seconds that remain.


class Progress:
    def __init__(self, workers: Workers, total: int, unit: str, done: int, advice: str) -> None:
        hidden = None if workers.progress is None else not workers.progress  # None: if piped.
        self._bar = tqdm(total=total, initial=done, unit=unit, disable=hidden, leave=False)
        self._workers, self._unit, self._advice = workers, unit, advice
        self._resumed = done
        self._wanted, self._done, self._over = total - done, 0, threading.Event()

    def __enter__(self) -> Self:
        if self._workers.progress is not False:
            if self._resumed:
                whole = f"{self._resumed + self._wanted:,} {self._unit}s"
                tqdm.write(f"Resuming: {self._resumed:,} of {whole} were done.", file=sys.stderr)
            threading.Thread(target=self._forecast, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._bar.close()

    def update(self, count: int = 1) -> None:
        self._done += count
        self._bar.update(count)

    def _forecast(self) -> None:
        started, said, compiling = time.monotonic(), 0.0, False
        while not self._over.wait(_EVERY):
            if is_warming_up() and not compiling:
                tqdm.write(
                    "Compiling the fast engine, once only, in a minute or two.", file=sys.stderr
                )
            if is_warming_up() or compiling:
                started, compiling = time.monotonic(), is_warming_up()
                continue
            spent, done = time.monotonic() - started, self._done
            whole = new_outlook(spent, done, self._wanted, self._workers.count, said)
            if whole is not None:
                text = forecast(done, self._wanted, self._unit, spent, whole)
                tqdm.write(text if said else f"{text} {self._advice}", file=sys.stderr)
                said = whole


def new_outlook(spent: float, done: int, wanted: int, workers: int, said: float) -> float | None:
    """The seconds that the run looks like taking, if that is news after `said`.

    The first few to end foretell little: pcalg's check of the full graph may hold up the others.
    So those under way count as done, and a forecast is not lowered until many have ended.
    """
    whole = spent * wanted / min(done + workers, wanted)
    changed = whole > 4 * said or (whole < said * 2 / 3 and done >= 5 * workers)
    return whole if changed and (whole - spent > _WORTH_SAYING or not done) else None


def forecast(done: int, wanted: int, unit: str, spent: float, whole: float) -> str:
    if wanted == 1:
        return f"The {unit} has run for {_span(spent)}, and may take far longer."
    if done:
        state, outlook = f"{done:,} of {wanted:,} {unit}s done", f"about {_span(whole)}"
    else:
        state, outlook = f"none of {wanted:,} {unit}s done", f"over {_span(whole)}"
    return f"After {_span(spent)}, with {state}, this run looks like taking {outlook}."


def _span(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{math.floor(seconds)} s"
