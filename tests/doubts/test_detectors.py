"""Each detector fires on its fault, names the right columns, and is silent on a clean table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import FAULTS, HOSTILE, noise, public_table, with_gaps
from scipy import signal

from marginal import analyze, read_table
from marginal.doubts import diagnose, examine
from marginal.inputs import Stated, prepare
from marginal.notes import SHORT_WIDTH, Note, Reach, as_note, one_line
from pcalg_bridge import FciOptions, InputError, Knowledge, simulate
from pcalg_bridge.graphs import knowledge_notes

ROWS = 600
NOISE = noise(ROWS, "abcdefgh")
CLEAN = NOISE.assign(c=NOISE.a + NOISE.c, d=NOISE.a - NOISE.b + NOISE.d)[list("abcd")]
WORDS = np.array(["never", "rarely", "often", "always"])
UNITS = np.arange(ROWS) // 12


def notes_on(frame, keep=(), test=None, **rows):
    """By kind, without the details."""
    stated = Stated(fci={"test": test}, randomized=keep or None, **rows)
    notes = map(as_note, diagnose(prepare(frame, stated)))
    found = {note.kind: note for note in notes if note.reach is not Reach.NONE}
    return found


def doubts_of(frame, keep=(), **rows):
    """The flags that would settle each doubt, by its columns."""
    doubts = examine(prepare(frame, Stated(randomized=keep or None, **rows))).doubts
    return {frozenset(doubt.facts): doubt.flags(doubt.facts) for doubt in doubts}


def items(traits=2, each=4):
    scores = noise(ROWS, range(traits), 1).to_numpy() + 0.5 * NOISE[["h"]].to_numpy()
    values = np.repeat(scores, each, axis=1) + noise(ROWS, range(traits * each), 2).to_numpy()
    return pd.DataFrame(values).add_prefix("q")


def answers(table):
    return table.apply(np.digitize, bins=[-1, 0, 1])


def with_levels(groups):
    return CLEAN + noise(groups.max() + 1, "abcd", 3).to_numpy()[groups]


def test_clean_tables_get_no_note_however_they_are_sorted():
    table = CLEAN.assign(sex=np.where(CLEAN.a + NOISE.e > 0, "f", "m"))
    gappy = table.assign(d=table.d.mask(NOISE.f > 0.5)).sort_values("d")
    for each in (
        table,
        gappy,
        *(table.sort_values(by) for by in ("d", "sex", ["sex", "c"])),
    ):
        assert not notes_on(each.reset_index(drop=True))
    noted = [bool(notes_on(simulate(variables=8, seed=seed)[0])) for seed in range(10)]
    assert sum(noted) <= 1


@pytest.mark.parametrize(
    "table",
    [
        items(),
        answers(items(16)),
        answers(items(3, 3)),
        answers(items()).apply(WORDS.take),
        with_gaps(answers(items()), np.random.default_rng(0)),
    ],
)
def test_hidden_factors(table):
    notes = notes_on(table.assign(age=NOISE.a), test="mixed")
    note = notes["hidden factors"]
    assert set(note.columns) == set(table)
    assert note.touches("q0", "q5") and note.touches("q0", "age") and not note.touches("age", "q0")


def test_a_measured_common_cause_is_no_hidden_factor():
    children = NOISE[list("bcdef")].add(NOISE.a, axis=0)
    assert "hidden factors" in notes_on(children)
    assert not notes_on(children.assign(a=NOISE.a))


@pytest.mark.parametrize("more", [{"options": FciOptions.paper(alpha=0.1)}, {"learner": "boss"}])
def test_the_note_on_factors_needs_no_probability(more):
    result = analyze(answers(items()), resamples=2, n_jobs=1, **more)
    assert sum("One or more hidden factors" in note for note in result.notes) == 1


def test_factors_show_in_a_correlation_matrix():
    (note,) = diagnose(prepare(items().corr(), Stated(n=ROWS)))
    assert note.kind == "hidden factors"


def test_the_items_of_a_public_questionnaire():
    note = notes_on(read_table(public_table("bfi.csv")))["hidden factors"]
    assert set(note.columns) == {f"{trait}{k}" for trait in "ACENO" for k in range(1, 6)}


def test_dependent_rows():
    series = pd.DataFrame(signal.lfilter([1], [1, -0.7], CLEAN, axis=0), columns=list(CLEAN))
    assert doubts_of(series) == {frozenset("abcd"): "--lags 1"}
    assert list(doubts_of(series.assign(day=range(ROWS))).values()) == ["--time day"]
    assert frozenset("abcd") in doubts_of(with_levels(UNITS))
    assert "rows 50 apart" in notes_on(with_levels(np.arange(ROWS) % 50))["open doubt"]
    assert not doubts_of(series, lags=1)
    assert not notes_on(with_levels(UNITS).assign(unit=UNITS), cluster="unit")


def test_a_few_drifting_columns_are_doubted_alone():
    assert list(doubts_of(CLEAN.assign(**NOISE[["g", "h"]].cumsum()))) == [{"g", "h"}]


@pytest.mark.parametrize(
    "tail", [np.exp, lambda z: np.exp(2 * z), lambda z: z / NOISE.h.abs() ** 0.5]
)
def test_a_long_tail_is_not_wild_but_a_slip_is(tail):
    assert not doubts_of(CLEAN.assign(e=tail(NOISE.e)))
    slipped = (60 + 10 * NOISE.e).round(1).mask(np.arange(ROWS) == 7, 612.0)
    assert doubts_of(CLEAN.assign(e=slipped)) == {frozenset("e"): "--missing e=612"}


def test_one_huge_cell_is_named_beside_a_graph(cli):
    table = pd.read_csv(FAULTS / "tables" / "huge-cell.csv")
    code, _, errors = cli("pag", FAULTS / "tables" / "huge-cell.csv")
    assert code == 0 and f"{table.abs().max().idxmax()} is " in errors


def test_a_u_shape_and_what_it_could_fake():
    square = NOISE.e**2
    table = CLEAN.assign(temp=NOISE.e, power=square + NOISE.f, noise=square + NOISE.g)
    note = notes_on(table)["missed link"]
    assert set(note.groups) == {("temp", "power"), ("temp", "noise")}
    claims = analyze(table, resamples=20, n_jobs=1).claims.set_index(["cause", "effect"])
    assert "likely cause" not in set(claims.verdict[[("power", "noise"), ("noise", "power")]])


@pytest.mark.parametrize("recode", [lambda column: column, lambda column: column > 0])
def test_a_product(recode):
    table = CLEAN.assign(e=recode(NOISE.e), f=recode(NOISE.f))
    product = (table.e - table.e.mean()) * (table.f - table.f.mean())
    note = notes_on(table.assign(y=product / product.std() + NOISE.g))["missed link"]
    assert set(note.groups) == {("e", "y"), ("f", "y")}


def test_a_line_is_no_missed_link():
    skewed = np.exp(NOISE)
    assert "missed link" not in notes_on(skewed.assign(c=skewed.a + skewed.b + NOISE.c / 3))
    assert "missed link" not in notes_on(CLEAN.assign(c=CLEAN.c.where(CLEAN.a > 0)))


BODY = CLEAN.assign(height=(170 + 9 * NOISE.e).round(), weight=(75 + 12 * NOISE.f).round(1))
BMI = (BODY.weight / (BODY.height / 100) ** 2).round(1)


@pytest.mark.parametrize(
    ("column", "sources"),
    [
        (BMI, {"height", "weight"}),
        (BMI.mask(NOISE.g > 1), {"height", "weight"}),
        (BODY.a * BODY.weight, {"a", "weight"}),
        (BODY.a + BODY.b + NOISE.g / 50, {"a", "b"}),
        (np.exp(BODY.a), {"a"}),
        (BODY.weight > 90, {"weight"}),
        (pd.cut(BODY.weight, [0, 60, 80, 200]).astype(str), {"weight"}),
    ],
)
def test_a_computed_column(column, sources):
    assert doubts_of(BODY.assign(new=column))[frozenset({"new", *sources})] == "--drop new"


def test_no_doubt_advises_dropping_what_the_question_is_about():
    assert list(doubts_of(BODY.assign(bmi=BMI), ["bmi"]).values()) == ["--drop weight"]
    assert list(doubts_of(BODY.assign(bmi=BMI), ["bmi", "weight", "height"]).values()) == [""]
    numbers = np.random.default_rng(0).permutation(2 * ROWS)[:ROWS]
    assert not notes_on(CLEAN.assign(school=UNITS, y=numbers), ["school", "y"])


def test_counts_are_expanded():
    people = (CLEAN > 0).astype(str)
    table = people.groupby(list(people)).size().reset_index(name="Freq")
    result, whole = (analyze(each, resamples=2, n_jobs=1) for each in (table, people))
    assert (result.rows, result.pag) == (ROWS, whole.pag)
    assert len(prepare(table, Stated(mends=True, as_is=["Freq"])).frame) == len(table)
    assert not notes_on(CLEAN.assign(count=(NOISE.e**2).round()))


@pytest.mark.parametrize(
    ("name", "mean", "is_weight"),
    [
        *((name, 40, True) for name in ("sampling_weight", "WTMEC2YR", "fnlwgt", "pweight", "ipw")),
        *((name, 40, False) for name in ("weight", "birth_weight", "wt71", "bwt", "weight_kg")),
        ("weight", 1, True),
    ],
)
def test_sampling_weights(name, mean, is_weight):
    values = 5 + NOISE.e
    flags = doubts_of(CLEAN.assign(**{name: mean * values / values.mean()})).values()
    assert (f"--weights {name}" in flags) == is_weight


def test_a_group_of_uneven_blocks_gets_the_flag_for_clusters():
    chicks = np.repeat(np.arange(52), [12] * 49 + [2, 3, 7])
    table = with_levels(chicks).assign(Chick=chicks)
    assert notes_on(table)["unmended"].flags == "--cluster Chick"
    assert prepare(table, Stated(mends=True)).table.structure.cluster_count == 52


@pytest.mark.parametrize("name", ["hour", "Stunde"])
def test_an_hour_of_the_day_is_no_id(name):
    assert not notes_on(CLEAN.assign(**{name: np.arange(ROWS) % 24}))


def test_a_case_number_with_gaps_in_its_sequence():
    rng = np.random.default_rng(0)
    table = CLEAN.assign(nr=rng.permutation(5 * ROWS)[:ROWS], pay=rng.permutation(10**6)[:ROWS])
    assert doubts_of(table) == {frozenset(["nr"]): "--drop nr"}


@pytest.mark.parametrize(
    ("column", "flags"),
    [
        ({"id": UNITS}, "--cluster id"),
        ({"year": range(1400, 1400 + ROWS)}, "--time year"),
        ({"time": np.arange(ROWS) ** 2}, "--drop time"),
        ({"arm_id": UNITS % 2}, "--categorical arm_id"),
    ],
)
def test_the_refusal_of_an_id_gives_the_flag_that_fits(column, flags, tmp_path):
    CLEAN.assign(**column).to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match=f"add: {flags}$"):
        read_table(tmp_path / "table.csv")


def test_a_misspelt_randomised_name_comes_first():
    known = Knowledge([["a"], ["bb"]], randomized=["trtt"])
    first, second, *_ = map(as_note, knowledge_notes(known, ["a", "b", "trt"]))
    assert first.rank == 0 and "'trtt' (nearest: 'trt')" in first
    assert second.kind == "unknown name" and "trtt" not in second


@pytest.mark.parametrize("names", [HOSTILE, ["x" * 200], ["{}", "{a}"], list("abcdefghij")])
def test_a_short_form_fits_its_line_and_a_note_survives_a_copy(names):
    short = one_line("Something is the matter with {}.", names, "--drop it")
    assert len(short + "--drop it") <= SHORT_WIDTH and names[0][:10] in short
    note = Note("losses", "long", short, names)
    assert note.touches(names[0], names[-1])
    assert vars(pickle.loads(pickle.dumps(note))) == vars(note)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_tables_do_not_stop_a_detector():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(60):
        rows = int(rng.choice([12, 31, 80, 2500]))
        makers = [
            lambda n: rng.normal(size=n) * 10.0 ** rng.integers(-200, 200),
            lambda n: np.sort(rng.integers(4, size=n)),
            lambda n: np.arange(n) < 2,
            lambda n: np.sort(rng.choice(list("abc"), n)),
            lambda n: pd.array(rng.integers(9, size=n), "Int64"),
            lambda n: np.where(np.arange(n) < n / 2, np.nan, rng.normal(size=n).cumsum()),
            lambda n: pd.Categorical(rng.integers(5, size=n), ordered=True),
        ]
        table = pd.DataFrame(
            {f"x{k}": makers[rng.integers(7)](rows) for k in range(rng.integers(2, 6))}
        )
        try:
            prepare(table, Stated(FciOptions(test="mixed")))
        except InputError:
            continue
        checked += all(note.short for note in notes_on(table, test="mixed").values())
    assert checked > 30


def test_values_from_one_may_be_codes_unless_they_act_in_order_or_are_a_scale():
    codes = NOISE[list("efg")].apply(np.digitize, bins=[-1, -0.3, 0.3, 1])
    table = CLEAN.assign(a=CLEAN.a + (codes.e == 1) + (codes.f == 1), b=CLEAN.b + codes.g / 2)

    def coded(frame):
        return list(examine(prepare(frame)).curves.coded)

    assert coded(table.assign(race=codes.e + 1, children=codes.f)) == ["race"]
    assert not coded(table.assign(grade=codes.g + 1)) and not coded(table.join(codes + 1))
    assert not coded(table.assign(race=(codes.e + 1).astype("category")))


def test_numbered_arms_are_compared_one_by_one():
    table = CLEAN.assign(arm=np.arange(ROWS) % 3)
    table["d"] += 2 * (table.arm == 1)  # A line through the three arms is flat.
    result = analyze(table, randomized=["arm"], resamples=2, n_jobs=1)
    assert str(result).startswith("arm = 1 (vs 0) raises d by")
    assert result.claims.iloc[0][["cause", "effect", "verdict"]].tolist() == [
        "arm",
        "d",
        "likely cause",
    ]


def test_indicators_of_one_category_are_named_unless_they_are_arms():
    level = answers(NOISE[["e"]]).e
    table = CLEAN.assign(north=level == 0, south=1 * (level == 1), other=1 * (NOISE.f > 0))
    assert list(doubts_of(table)) == [{"north", "south"}]
    assert not doubts_of(table, keep=["north", "south"])
    rare = CLEAN.assign(x=NOISE.e > 2, y=NOISE.f > 2)
    assert not (rare.x & rare.y).any() and not doubts_of(rare)
