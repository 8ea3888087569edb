"""No sentence may say the wrong thing: signs name their levels, and "linked" has one meaning."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, fit, prose
from helpers import FAULTS, SHARED_DATA, noise

from marginal import analyze, load_result, read_table
from marginal._analysis import findings_of
from marginal.cli.demo import garden
from marginal.notes import Note
from marginal.views.prose.vocabulary import chance
from marginal.views.report.page import report_files
from pcalg_bridge import Knowledge

QUICK = {"resamples": 50, "n_jobs": 1}
LABELS = ["control", "yes", "no", "drug", "old", "new", "dead", "alive"]


def every_view(result):
    """The summary, each explanation, the notebook, and the report with its figures and graph."""
    nodes = result.pag.nodes
    pages = [*report_files(findings_of(result)).values(), result._repr_html_()]
    texts = [html.unescape(re.sub(r"<[^>]*>", " ", page)) for page in pages]
    return prose(
        " ".join([str(result), *(result.explain(a, nodes[-1]) for a in nodes[:-1]), *texts])
    )


@pytest.mark.parametrize("seed", range(6))
def test_relabelling_or_reordering_levels_makes_no_sentence_false(seed):
    """The second group has the higher pulse, and more of the second state."""
    rng, table = np.random.default_rng(seed), noise(800, ["age", "pulse"], seed)
    in_second = rng.random(800) < rng.choice([0.3, 0.7])
    groups, states = rng.permutation(LABELS)[:4].reshape(2, 2).tolist()
    table["pulse"] += in_second + table.age
    table.insert(0, "group", np.array(groups)[1 * in_second])
    table["state"] = np.array(states)[1 * (rng.random(800) < 0.25 + 0.45 * in_second)]
    if seed % 3:
        for name, levels in (("group", groups), ("state", states)):
            table[name] = pd.Categorical(table[name], rng.permutation(levels), seed % 3 == 2)
    known = Knowledge([["age"], ["group"], ["pulse", "state"]], randomized=["group"] * (seed % 2))
    result = analyze(table, knowledge=known, **QUICK)
    said = every_view(result)

    assert not re.search(r"group (may )?(raise|lower)|(raise|lower)s? state", said)
    assert not findings_of(result).signs[0].any() and not findings_of(result).signs[:, -1].any()
    contrasts = re.findall(
        r"(\w+) \(?vs (\w+)\)? (?:may )?(raise|lower)s? (?:the share with state = (\w+))?", said
    )
    assert {bool(state) for *_, state in contrasts} == {True, False}
    for level, reference, verb, state in contrasts:
        assert {level, reference} == set(groups)
        assert (verb == "raise") == ((level == groups[1]) == (state != states[0]))


@pytest.mark.parametrize(
    ("name", "known", "sentence"),
    [
        (
            "smokers.csv",
            Knowledge([["smoking", "age", "e"], ["bp"]]),
            "smoking = smoker (vs non-smoker) raises bp",
        ),
        (
            "alive-dead.csv",
            Knowledge([["age"], ["survival"]], randomized=["trt"]),
            "trt = drug (vs placebo) lowers the share with survival = dead",
        ),
        (
            "new-old-drug.csv",
            Knowledge(randomized=["treatment"]),
            "treatment = old drug (vs new drug) raises pain",
        ),
    ],
)
def test_the_first_claims_name_the_levels(name, known, sentence):
    result = analyze(read_table(FAULTS / "words" / name), knowledge=known, **QUICK)
    assert sentence in prose(result)


@pytest.mark.parametrize("arms", [("Drug group", "Control group"), ("Surgery", "Physio")])
def test_a_trial_gives_the_same_contrasts_in_every_format(arms, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    rng = np.random.default_rng(0)
    arm = rng.choice([1, 2], 300, p=[0.4, 0.6])
    coded = pd.DataFrame({"arm": arm, "better": 1 + (rng.random(300) < 0.3 * arm)})
    labels = {"arm": dict(enumerate(arms, 1)), "better": {1: "Yes", 2: "No"}}
    coded.replace(labels).to_csv(tmp_path / "trial.csv", index=False)
    pyreadstat.write_dta(coded, str(tmp_path / "trial.dta"), variable_value_labels=labels)
    pyreadstat.write_sav(coded, str(tmp_path / "trial.sav"), variable_value_labels=labels)
    known = Knowledge(randomized=["arm"])
    as_text, *others = (
        analyze(
            read_table(tmp_path / f"trial.{suffix}"), knowledge=known, resamples=2, n_jobs=1
        ).effects
        for suffix in ("csv", "dta", "sav")
    )
    assert as_text.loc[0, ["cause_level", "reference_level", "effect_level"]].tolist() == [
        *arms,
        "Yes",
    ]
    for other in others:
        pd.testing.assert_frame_equal(other, as_text)


def test_linked_means_joined_in_the_full_graph_and_in_most_resamples():
    full = fit("full", "abcdy", "a o-> y", "b o-> y", "c o-o d", "a o-o b")
    drawn = [fit("bootstrap", "abcdy", "a o-> y", "c o-o d", "c o-> y", "a o-o b")] * 9
    known = Knowledge([["a", "b", "c", "d"], ["y"]], forbidden=[("a", "b"), ("b", "a")])
    said = prose(analysis(full, *drawn, settings={"outcome": "y"}, knowledge=known))
    assert "Linked to y, but the table cannot tell if as a cause: a." in said
    assert "Linked, but the table cannot tell if by a cause: c and d." in said
    assert "either way" not in said and "no sign" not in said


def test_a_link_that_a_straight_line_misses_is_never_no_sign():
    table = noise(600, ["temp", "other", "power"])
    table["power"] += 2 * table.temp.abs().mul(table.temp.abs())
    result = analyze(pd.concat([table, table.assign(temp=-table.temp)]), outcome="power", **QUICK)
    verdicts = result.claims.set_index(["cause", "effect"])["verdict"]
    assert verdicts["temp", "power"] == verdicts["power", "temp"] == "open"
    assert "temp (not by a straight line)" in prose(result)


def test_fci_is_credited_with_what_its_bootstrap_samples_show():
    result = analyze(garden(seed=0), **QUICK)
    assumes = result.claims.set_index(["cause", "effect"])["assumes_no_confounder"]
    assert not assumes["moisture", "height"] and assumes["fertiliser", "height"]
    assert re.search(r"%\* moisture raises height", str(result))
    assert "calls it a cause in its full graph" in prose(result.explain("moisture", "height"))


def test_a_stored_result_keeps_its_figures_and_gets_todays_sentences():
    loaded = load_result(FAULTS.parent / "stored" / "3")
    said = prose(loaded)
    assert (
        "(vs control) lowers the share with pain = yes by 23 points (95% interval 10 to 37)" in said
    )
    assert "arm lowers" not in said and "assumed equal variances" in loaded.methods
    assert any("intervals can be too narrow" in note for note in loaded.notes)


def test_a_probability_is_not_rounded_up_to_a_verdict_that_it_lacks():
    assert list(map(chance, (0.797, 0.8, 0.496, 0.196, 0.806))) == [
        "79%",
        "80%",
        "49%",
        "19%",
        "81%",
    ]


def test_a_note_is_shown_with_the_claims_that_it_touches_and_otherwise_kept_for_the_details():
    edges = ("a --> b", "c --> d")
    notes = tuple(
        Note("losses", f"Long on {pair}.", f"Short on {pair}.", pair) for pair in ("ac", "ab")
    )
    fits = [fit("full", "abcd", *edges), *[fit("joint", "abcd", *edges)] * 20]
    result = analysis(*fits, data_notes=notes)
    said = prose(result)
    assert "Note 1: Short on ab." in said and "on ac" not in said and "with 1 more note" in said
    assert "a causes b [note 1] 1.00 c causes d A score" in said
    assert "Long on ab." in result.explain("a", "b") and "Long" not in result.explain("c", "d")
    assert result.notes == ["Long on ac.", "Long on ab."]


def test_the_papers_check_names_the_column_that_breaks_a_claim():
    edges = ("a --> b", "c --> d")
    marginals = [
        *[fit("marginal", "abcde", *edges)] * 4,
        *[fit("marginal", "abcdf", "a <-> b", "c --> d")] * 4,
    ]
    fits = [fit("full", "abcdef", *edges), *marginals, *[fit("joint", "abcdef", *edges)] * 20]
    said = prose(analysis(*fits))
    assert "Marginal consistency: the full graph shares 100% of the causes" in said
    assert "Listed claims that survive this: 1 of 2 tested." in said
    assert "Leaving out e breaks the claim of a on b." in said
    denying = prose(analysis(fit("full", "abcdef", "a <-> b", "c --> d"), *fits[1:]))
    assert "shares 67% of the causes" in denying and denying.count("Marginal consistency") == 1
    assert "1 of 1 tested. The full graph itself denies 1 listed claim." in denying


@pytest.mark.parametrize("edges", [(), ("a o-o b", "b o-o c")])
def test_no_agreement_is_given_where_the_graph_decides_no_cause(edges):
    result = analysis(fit("full", "abcd", *edges), *[fit("marginal", "abc", *edges)] * 4)
    page = report_files(findings_of(result))["report.html"]
    assert "%" not in str(result) and 'id="agreement"' not in page
    assert "so there is none to check" in prose(result)


def test_a_claim_that_no_marginal_decides_is_not_said_to_survive():
    marginals = [fit("marginal", "abc", "a o-o b")] * 4
    joint = [fit("joint", "abcd", "a --> b")] * 20
    said = prose(analysis(fit("full", "abcd", "a --> b"), *marginals, *joint))
    assert "a causes b" in said and "survive" not in said


@pytest.mark.parametrize("exposure", [None, "treatment"])
def test_a_trial_of_many_arms_and_long_names_fits_one_screen(exposure, cli, tmp_path):
    rng = np.random.default_rng(0)
    names = [f"score on the {'very ' * (k % 9)}long scale number {k}" for k in range(14)]
    arm = rng.integers(9, size=900)
    table = noise(900, names).cumsum(axis=1).add(arm / 3, axis=0)
    table = table.mask(rng.random(table.shape) < 0.15 * (np.arange(14) == 3))
    table.assign(treatment=[f"regimen {k}" for k in arm]).to_csv(tmp_path / "t.csv", index=False)
    question = ["--exposure", exposure, "--outcome", names[8]] if exposure else []
    flags = ["--randomized", "treatment", "--resamples", 3, "--jobs", 1, *question]
    code, output, _ = cli("analyze", tmp_path / "t.csv", "--out", tmp_path / "o", *flags)
    *lines, _path = output.splitlines()
    assert code == 0 and len(lines) < 15 and max(map(len, lines)) <= 100
    assert ".csv has" in output and "95% interval" in " ".join(lines[:2])


@pytest.mark.parametrize(
    ("totals", "name"), [(3, "reading of the {} gauge on the north wall, {}"), (12, "{} {}")]
)
def test_flags_that_settle_a_doubt_are_given_whole(totals, name):
    names = [name.format(part, k) for k in range(totals) for part in ("left", "right", "total")]
    table = noise(500, names) + 6
    for left, right, total in zip(names[::3], names[1::3], names[2::3], strict=True):
        table[total] = table[left] * table[right]
    result = analyze(table, **QUICK)
    (note,) = [note for note in result.notes if "as by a formula" in note]
    flags = note[note.index("--drop") :]
    assert shlex.split(flags.split(";")[0]) == ["--drop", *names[2::3]]
    said = " ".join(str(result).split())
    assert "[...]" not in said
    assert (flags if totals == 3 else "The report has the flags") in said
    assert flags in html.unescape("".join(report_files(findings_of(result)).values()))


def public_runs():
    """Each public table by itself, and with the knowledge file whose name starts as its own."""
    for path in sorted([*SHARED_DATA.glob("*.txt"), *SHARED_DATA.glob("*.csv")]):
        if "truth" not in path.name:
            yield pytest.param(path, [], id=path.name)
            for known in SHARED_DATA.glob(f"knowledge/{path.name[:4]}*"):
                yield pytest.param(path, ["--knowledge", known], id=f"{path.name} with knowledge")


@pytest.mark.slow
@pytest.mark.parametrize(("path", "flags"), list(public_runs()))
def test_every_public_table_fits_one_screen(path, flags, cli, tmp_path):
    command = ["analyze", path, "--out", tmp_path / "out", *flags]
    code, output, errors = cli(*command)
    while "To go on, add:" in errors:
        command += shlex.split(errors.split("To go on, add:")[1])
        code, output, errors = cli(*command)
    print(output)
    *lines, _path = output.splitlines()
    assert code == 0 and len(lines) < 30 and max(map(len, lines)) <= 100
    assert "[...]" not in output
