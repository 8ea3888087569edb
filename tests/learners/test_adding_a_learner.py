"""A learner that is added as docs/internals/architecture.md says runs everywhere."""

from dataclasses import dataclass

from marginal import learners, load_result
from marginal.engine import run_engine
from marginal.learners import Fitted, Learner
from pcalg_bridge import FciOptions


@dataclass(frozen=True, eq=False)
class Strict(Learner):
    name = "strict"
    takes = ("test",)
    caveats = ("It misses weak links.",)

    @classmethod
    def own_options(cls, options, setup, rows):
        return FciOptions(test=options.test, alpha=0.001)

    def fit(self, sample, known, checks):
        return Fitted(run_engine(sample, self.options, "fast", known).pag)

    @classmethod
    def methods(cls, settings):
        return ["a strict search."]


def test_one_class_and_one_entry_are_enough(cli, table_file, tmp_path, monkeypatch):
    monkeypatch.setitem(learners.NAMED, Strict.name, Strict)
    quick, out = ("--resamples", 3, "--jobs", 1), tmp_path / "out"
    command = ("analyze", table_file, "--out", out, "--learner", "strict", *quick)
    assert "takes no --alpha" in cli(*command, "--alpha", 0.1)[2]
    code, summary, _ = cli(*command, "--tier", "X1", "--tier", "X2")
    assert code == 0
    assert "learner strict" in summary
    assert "It misses weak links." in summary
    assert "with a strict search." in load_result(out).methods
    assert "The learner gives no reasons" in cli("explain", out, "X1", "X3")[1]
    assert "strict" in cli("compare", table_file, "--learners", "strict", *quick)[1]
