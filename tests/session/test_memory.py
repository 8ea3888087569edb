"""A lack of memory is named, whichever library runs into it."""

import numpy as np
import pytest

from marginal.cli import pag
from pcalg_bridge import RError
from pcalg_bridge.common import lacks_memory
from pcalg_bridge.session import embedded


def test_in_python(cli, monkeypatch):
    monkeypatch.setattr(pag, "dag_in", lambda *_: np.ones(2**58))
    code, _, error = cli("pag", "table.csv")
    assert code == 3 and error.startswith("error: there is too little memory.")


def test_in_r():
    with pytest.raises(RError, match=r"cannot allocate.*Free some memory"):
        embedded.call("numeric", length=2.0**50)


def test_while_a_library_loads():
    assert lacks_memory(OSError("libR.so: failed to map segment from shared object"))
    assert not lacks_memory(OSError("libR.so: cannot open shared object file"))
