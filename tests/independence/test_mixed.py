"""The mixed test against base R's Wilks test, and on tables with a known truth."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import FAULTS, binned, noise
from scipy import special, stats

from marginal import analyze, learn_pag
from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import p_value

MIXED = FciOptions(test="mixed")


def softmax(rng, causes, levels):
    shares = special.softmax(causes[:, None] * np.linspace(-1, 1, levels), axis=1)
    return pd.Categorical((shares.cumsum(axis=1) < rng.random((len(causes), 1))).sum(axis=1))


def test_equals_wilks_lambda_in_base_r(tmp_path):
    rng = np.random.default_rng(0)
    z = rng.normal(size=200)
    table = pd.DataFrame(
        {name: softmax(rng, z, k) for name, k in zip("xyw", (3, 4, 3), strict=True)}
    )
    table.assign(z=z).to_csv(tmp_path / "table.csv", index=False)
    program = """
        d <- read.csv(commandArgs(TRUE)); xs <- model.matrix(~ factor(d$x))[, -1]
        fit <- as.data.frame(anova(lm(xs ~ z + factor(w) + factor(y), d), test = "Wilks"))[4, ]
        cat(format(c(fit$Wilks, fit[["Pr(>F)"]]), digits = 15), sep = " ")
    """
    (tmp_path / "wilks.R").write_text(program)
    output = subprocess.check_output(["Rscript", tmp_path / "wilks.R", tmp_path / "table.csv"])
    wilks, by_f = map(float, output.split())
    ours = p_value(checked_table(table.assign(z=z), MIXED).full, 0, 1, np.array([2, 3]))
    assert ours == pytest.approx(stats.chi2.sf(-(200 - 1 - 3 - 3) * np.log(wilks), 6), rel=1e-9)
    assert ours == pytest.approx(by_f, abs=1e-3)


def test_size_is_alpha_for_two_categories_given_a_third():
    rng, rejected, trials = np.random.default_rng(0), 0, 600
    for _ in range(trials):
        z = rng.integers(3, size=300)
        table = pd.DataFrame({"x": softmax(rng, z - 1.0, 3), "y": softmax(rng, z - 1.0, 4)})
        sample = checked_table(table.assign(z=pd.Categorical(z)), MIXED).full
        rejected += p_value(sample, 0, 1, np.array([2])) < 0.05
    assert stats.binomtest(rejected, trials, 0.05).pvalue > 0.001


def test_labels_and_their_order_change_nothing(simulated):
    table = binned(simulated[0], np.random.default_rng(0), 0.6, 5)
    relabelled = table.replace(dict(zip("abcdefgh", "zyxwvuts", strict=True)))
    assert learn_pag(table, MIXED) == learn_pag(relabelled.iloc[::-1], MIXED)
    assert learn_pag(table, MIXED).edges


def test_codes_get_a_note_and_as_categories_the_right_graph(cli):
    file = FAULTS / "tables" / "site-codes.csv"
    assert "site looks like the ID of 8 groups" in cli("pag", file)[2]
    code, output, errors = cli("pag", file, "--categorical", "site")
    edges = [line.strip() for line in output.splitlines() if " o-" in line or "->" in line]
    assert (code, edges) == (0, ["site o-o x", "site o-o y", "y o-o z"])
    assert "Chose the mixed test, with these as categories: 'site'" in errors


def test_a_rare_level_costs_the_level_and_not_the_fit():
    table = noise(60).assign(kind=["rare", *"xy" * 29, "x"], flag=np.arange(60) == 7)
    result = analyze(table, resamples=30, n_jobs=1)
    assert result.failures.empty
    bootstrap = [fit.variables for fit in result.fits if fit.kind == "bootstrap"]
    assert all("kind" in variables for variables in bootstrap)
    assert 0 < sum("flag" in variables for variables in bootstrap) < 30


def test_a_category_that_another_determines_is_refused_unless_by_a_rare_level():
    city = np.array(list("pqrs") * 15)
    with pytest.raises(InputError, match=r"'land' follows.* from 'city'.*--drop land"):
        learn_pag(noise(60).assign(city=city, land=np.where(city < "r", "n", "s")), MIXED)
    city[0], shift = "t", np.array(["z", *"uvw" * 19, "u", "v"])
    with pytest.warns(UserWarning, match="rare levels.*'z' of 'shift'"):
        learn_pag(noise(60).assign(city=city, shift=shift), MIXED)
