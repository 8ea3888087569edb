"""What must hold of the answers on any table: with gaps, categories, knowledge and each test."""

import numpy as np
import pytest
from helpers import binned, random_knowledge, with_gaps
from pandas.testing import assert_frame_equal

from marginal import analyze, load_result
from marginal._analysis import findings_of
from marginal.effects import DISAGREEMENT
from pcalg_bridge import FciOptions, simulate


def random_analysis(seed):
    rng = np.random.default_rng(seed)
    table, _ = simulate(int(rng.integers(4, 7)), 0.5, int(rng.integers(150, 600)), seed=seed)
    table = binned(table, rng, (0, 0.5, 1, 0)[seed % 4], 3)
    if rng.random() < 0.5:
        table = with_gaps(table, rng, 0.05)
    options = FciOptions.paper(test="spearman") if seed % 4 == 3 else None
    knowledge = random_knowledge(rng, table.columns) if rng.random() < 0.7 else None
    return analyze(table, options, knowledge=knowledge, resamples=50, n_jobs=1)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 80))]
)
def test_answers_agree_with_knowledge_with_each_other_and_with_their_file(seed, tmp_path):
    result = random_analysis(seed)
    probability, settled = findings_of(result).probability, findings_of(result).main.settled
    assert findings_of(result).has_model
    assert np.array_equal(probability == 1, settled == 1)
    assert np.array_equal(probability == 0, (settled == -1) & ~np.isnan(probability))
    assert np.nanmax(probability + probability.T) <= 1.001

    claims, effects = result.claims.set_index(["cause", "effect"]), result.effects
    sized = set(zip(effects["cause"], effects["effect"], strict=True))
    assert set(claims.index[claims["probability"] >= 0.21]) <= sized
    assert "ruled out" not in set(claims["verdict"][list(sized)])
    assert (effects["size"].isna() == ~effects["note"].isin(["", DISAGREEMENT])).all()
    given = effects.dropna(subset="size")
    assert given["size"].between(given["size_low"], given["size_high"]).all()
    for row in effects.itertuples():
        assert row.effect not in row.adjusted_for.split(", ")
        assert "nan" not in result.explain(row.cause, row.effect)

    assert len(str(result).splitlines()) < 30
    result.save(tmp_path)
    loaded = load_result(tmp_path)
    assert_frame_equal(loaded.effects, effects)
    assert str(loaded) == str(result)
