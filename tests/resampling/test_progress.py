"""The forecast for a long run."""

import threading

from helpers import noise, wait_until

from marginal import analyze
from marginal.resampling import progress
from pcalg_bridge import PAG


def test_a_slow_run_says_how_long_it_looks_like_taking_also_when_piped(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_EVERY", 0.05)
    said, released = [], threading.Event()

    def stuck(table):
        if not released.is_set():
            wait_until(lambda: said.append(capsys.readouterr().err) or any(said), 10)
            released.set()
        return PAG.from_edges([], table)

    analyze(noise(), learner=stuck, resamples=2, n_jobs=1)
    assert "fits done, this run looks like taking over" in "".join(said)
    assert "--resamples" in "".join(said)


def test_the_forecast_in_words():
    assert progress.forecast(3, 1200, "fit", 9.0, 3600.0) == (
        "After 9 s, with 3 of 1,200 fits done, this run looks like taking about 60 minutes."
    )


def test_a_slow_start_neither_raises_the_forecast_nor_stays_in_it():
    def outlook(spent, done, said):
        return progress.new_outlook(spent, done, 400, 2, said)

    assert outlook(9, 0, said=0) == 1800
    assert outlook(36, 1, said=1800) is None
    assert outlook(45, 0, said=1800) == 9000
    assert outlook(18, 6, said=1800) is None
    assert outlook(200, 48, said=1800) is None
    assert outlook(200, 98, said=1800) == 800
    assert outlook(9, 300, said=0) is None
