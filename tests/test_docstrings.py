"""Each public function and class shows an example in its docstring, and the example is true."""

import doctest

import pytest

import marginal
import pcalg_bridge

PUBLIC = {name: getattr(pcalg_bridge, name) for name in pcalg_bridge.__all__}
PUBLIC |= {name: getattr(marginal, name) for name in marginal.__all__}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    if name == "causal_learn_fci":
        pytest.importorskip("causallearn")
    monkeypatch.chdir(tmp_path)
    value = PUBLIC[name]
    results = [doctest.DocTestRunner().run(each) for each in doctest.DocTestFinder().find(value)]
    assert not any(result.failed for result in results)
    is_error = isinstance(value, type) and issubclass(value, Exception)
    assert is_error or any(result.attempted for result in results)
