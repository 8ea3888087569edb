"""Times as people write them."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from marginal import analyze, read_table
from marginal.rows import arrange, steps_of
from pcalg_bridge import InputError

COUNT = 150
K = np.arange(COUNT)
DAYS = pd.date_range("2019-11-20", periods=COUNT)
WEEKS = pd.date_range("2019-01-07", periods=COUNT, freq="7D")
MONTHS = pd.date_range("2001-01-01", periods=COUNT, freq="MS")
QUARTERS = pd.date_range("1975-01-01", periods=COUNT, freq="QS")
HOURS = pd.date_range("2020-01-30", periods=COUNT, freq="60min")
OF_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d.%m.%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d %b %Y", "%b %d, %Y", "%A, %-d %B %Y"),
    *("%y/%m/%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y", "%-d/%-m/%Y", "%G-W%V-%u"),
)
OF_MONTHS = (
    *("%Y-%m", "%Y%m", "%Ym%-m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%Y %b"),
    *("%m.%Y", "%Y.%m", "%m%Y", "%y-%b"),
)
OF_HOURS = (
    *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.%f+00:00"),
    *("%m/%d/%Y %I:%M %p", "%d/%m/%Y %-I%p", "%d.%m.%Y %H:%M:%S"),
)
DATES = [
    *((DAYS, form, "1 day") for form in OF_DAYS),
    *((WEEKS, form, "1 week") for form in (*OF_DAYS, "%G-W%V", "%GW%V", "W%V %G")),
    *((MONTHS, form, "1 month") for form in (*OF_DAYS, *OF_MONTHS)),
    *((QUARTERS, form, "3 months") for form in OF_MONTHS),
    *((HOURS, form, "1 hour") for form in OF_HOURS),
]
OTHERS = {
    "years": 1850 + K,
    "fives": 5.0 * K,
    "a counter": 10101 + K,
    "twelfths": (1969 + K / 12).round(3),
    "hundredths": (2001 + K / 100).round(2),
    "dates": MONTHS,
    "month ends": MONTHS - pd.Timedelta(days=1),
    "periods": MONTHS.to_period("M"),
    "durations": pd.to_timedelta(K, "s"),
    "summer time": pd.date_range("2021-03-15", periods=COUNT, tz="Europe/Paris"),
    "two offsets": [time.isoformat() for time in pd.date_range("2021-03", periods=COUNT, tz="CET")],
    "clocks": pd.date_range("2020", periods=COUNT, freq="5min").strftime("%I:%M %p"),
    "no year": pd.date_range("2020", periods=COUNT).strftime("%b %d"),
    "around a day": [f"Day {k - 70}" for k in K],
    "joined signs": [f"Day{k - 70:+}" for k in K],
    "around T": [f"T{k - 70:+}" if k != 70 else "T" for k in K],
    "around an event": [f"{abs(k - 70)} years {'before' if k < 70 else 'after'}" for k in K],
    "ordered": pd.Categorical.from_codes(K, [f"{k % 3}-{k}" for k in K], True),
    "ordered, falling": pd.Categorical.from_codes(K, [f"day {200 - k}" for k in K], True),
    "ordered, doubtful": pd.Categorical.from_codes(K, [f"Day-{200 - k}" for k in K], True),
}
for form in ("{y}Q{q}", "{y}-q{q}", "Q{q} {y}", "{q}Q{y}"):
    OTHERS[form] = [form.format(y=day.year, q=day.quarter) for day in QUARTERS]
for form in ("wave {}", "wave-{}", "V{}", "{} months", "follow-up visit {}", "{} days after it"):
    OTHERS[form] = [form.format(k) for k in K]
for form in ("{} month follow-up", "{} years old"):
    OTHERS[form] = [form.format(k) for k in K]
OTHERS["typed two ways"] = [f"wave{'- '[k % 2]}{k}" for k in K]
for form in ("Day -{}", "Day \u2212{}", "T-{}", "{} years before", "{} d ago", "lag {}", "{} BC"):
    OTHERS[form] = [form.format(COUNT - k) for k in K]


def read(times):
    """Shuffled, and with two times missing. Each row's step must be its place in `times`."""
    times = pd.Series(times, name="when").drop([40, 77]).sample(frac=1, random_state=0)
    steps = steps_of(times, np.zeros(len(times), int))
    assert steps.steps.tolist() == times.index[steps.order].tolist()
    return steps.span


def test_dates_are_read_as_text_and_as_a_file_gives_them():
    for dates, form, step in DATES:
        texts = dates.strftime(form)
        first, last = (str(dates[k]).removesuffix(" 00:00:00") for k in (0, -1))
        from_a_file = pd.read_csv(io.StringIO("\n".join(texts)), sep="|", header=None)[0]
        for times in (texts, from_a_file):
            assert read(times) == f"from {first} to {last}, in steps of {step}", form


@pytest.mark.parametrize("form", OTHERS)
def test_other_times(form):
    read(OTHERS[form])


def test_an_ordered_category_keeps_the_distances_of_its_labels():
    waves = pd.Series(pd.Categorical(["day 9", "day 8", "day 7", "day 5"], ordered=True))
    waves = waves.cat.reorder_categories(list(waves))
    assert steps_of(waves, np.zeros(4, int)).steps.tolist() == [0, 1, 2, 4]


@pytest.mark.parametrize(
    "form", ["Day-{}", "Day - {}", "pre {}", "{} days to birth", "vor {} Jahren", "-{} days before"]
)
def test_a_label_that_could_run_either_way_is_refused(form):
    with pytest.raises(InputError, match=f"'when' could run either way, as '{form.format(1)}'"):
        steps_of(pd.Series(map(form.format, range(1, 9)), name="when"), np.zeros(8, int))


def test_dates_that_are_as_even_in_two_orders_are_refused():
    times = pd.Series(["01/01/2020", "01/02/2020", "02/01/2020", "02/02/2020"], name="when")
    with pytest.raises(InputError, match="'when' can be read in two orders"):
        steps_of(times, np.zeros(4, int))


def test_the_rows_that_the_lags_cost_are_stated():
    table = read_table(ROOT / "tests/faults/rows/days-before.csv", cluster="unit", time="when")
    (said,) = arrange(table, cluster="unit", time="when").notes
    assert said.kind == "times" and "from Day -7 to Day -1" in said and "40 of 280" in said


@pytest.mark.parametrize(
    "name", ["days-before", "month-dot-year", "packed-dates", "iso-weeks", "am-pm", "gaps"]
)
def test_x_raises_y_one_step_later(name):
    rows = {"days-before": {"cluster": "unit", "time": "when"}, "gaps": {}}.get(
        name, {"time": "when"}
    )
    table = read_table(ROOT / "tests" / "faults" / "rows" / f"{name}.csv", **rows).dropna()
    result = analyze(table, **rows, lags=1, exposure="x", outcome="y", resamples=3, n_jobs=1)
    first = result.estimates.iloc[0]
    assert first["lag"] == 1 and 0 < first["size_low"] < 0.8 < first["size_high"]
