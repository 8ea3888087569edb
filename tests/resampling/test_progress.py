"""The forecast for a long run. Most runs here are played on a made-up clock."""

import heapq
import re
import threading

import numpy as np
import pytest
from helpers import noise, wait_until

from marginal import analyze
from marginal.resampling import Workers, progress
from pcalg_bridge import PAG

SECONDS = {"s": 1, "minutes": 60, "hours": 3600, "days": 86400}


def play(full_fits, others, workers, compiling=(0, 0)):
    """All that is said of fits of these lengths, and how long they really take."""
    lengths = [*full_fits, *others]
    free, endings = [0.0] * workers, []
    for number, length in enumerate(lengths):
        end = heapq.heappop(free) + length
        heapq.heappush(free, end)
        endings.append((end, number >= len(full_fits)))
    endings.sort(reverse=True)
    forecast, said = (
        progress.Forecast(len(lengths), "fit", Workers(workers, None, None), "Advice."),
        [],
    )
    for now in np.linspace(0, max(free), 2000, endpoint=False):
        while endings[-1][0] <= now:
            end, ordinary = endings.pop()
            forecast.record(end, 1, ordinary)
        said += forecast.news(now, compiling[0] <= now < compiling[1])
    return said, max(free)


def foretold(said):
    found = re.findall(r"taking \w+ ([\d,]+) (\w+)", " ".join(said))
    return [int(amount.replace(",", "")) * SECONDS[unit] for amount, unit in found]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_slow_start_raises_no_alarm(workers):
    assert play([25, 25], [0.01] * 1200, workers)[0] == []


def test_compiling_is_named_once_and_is_not_taken_for_fitting():
    said, _ = play([3], [95, *[0.01] * 1200], 1, compiling=(3, 98))
    assert said == ["Compiling the fast engine, once only, in a minute or two."]
    assert play([5], [0.01] * 1200, 1, compiling=(1, 4))[0] == []


@pytest.mark.parametrize("workers", [1, 2, 8])
@pytest.mark.parametrize("usual", [0.5, 5, 30])
def test_every_forecast_is_right_within_a_factor_of_three(usual, workers):
    lengths = usual * np.random.default_rng(0).lognormal(0, 0.7, 1000)
    said, taken = play([20 + usual], lengths, workers)
    assert foretold(said)
    assert all(taken / 3 < seconds < 3 * taken for seconds in foretold(said))


def test_only_a_long_run_is_advised_to_do_less():
    said, _ = play([5], [0.05] * 1200, 1)
    assert (len(foretold(said)), "Advice." in said) == (1, False)
    assert play([5], [1] * 1200, 1)[0].count("Advice.") == 1


def test_a_long_first_fit_is_named_but_foretells_nothing():
    said, _ = play([100], [0.01] * 1200, 1)
    assert said == ["No fit has ended in 30 s, so the run may take far longer.", "Advice."]


def test_one_slow_fit_at_the_end_is_no_news():
    assert play([1], [*[0.001] * 1200, 300], 2)[0] == []


def test_a_slow_run_says_so_also_when_piped(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOOK_EVERY", 0.02)
    monkeypatch.setattr(progress, "_LONG_WAIT", 0.05)
    said, released = [], threading.Event()

    def stuck(table):
        if not released.is_set():
            wait_until(lambda: said.append(capsys.readouterr().err) or any(said))
            released.set()
        return PAG.from_edges([], table)

    analyze(noise(), learner=stuck, resamples=2, n_jobs=1)
    assert "No fit has ended" in "".join(said)
    assert "--resamples" in "".join(said)
