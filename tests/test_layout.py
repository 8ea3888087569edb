"""The structure that docs/internals/architecture.md describes."""

import ast
import importlib
import tomllib

import networkx as nx
import pytest
from helpers import ROOT

import marginal
import pcalg_bridge
from marginal import learners

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("marginal", "pcalg_bridge")
    for path in (ROOT / package).rglob("*.py")
}
PACKAGES = {name for name, path in FILES.items() if path.name == "__init__.py"}


def imports(module):
    """(source module, name) of each import from this project, also in functions or for types."""
    package = module if module in PACKAGES else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names if alias.name in FILES)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            if source in FILES:
                yield from ((source, alias.name) for alias in node.names)


def target(source, name):
    return f"{source}.{name}" if f"{source}.{name}" in FILES else source


def part(module):
    """The subpackage, or the module itself at the top level."""
    return ".".join(module.split(".")[:2])


def test_no_import_cycle():
    graph = nx.DiGraph((m, target(*imported)) for m in FILES for imported in imports(m))
    assert graph.has_edge("marginal._analyze", "marginal._analysis")
    # The one way back: a PAG draws itself in a notebook.
    graph.remove_edge("pcalg_bridge.graphs.pag", "pcalg_bridge.graphs.drawing")
    assert list(nx.simple_cycles(graph)) == []
    parts = nx.DiGraph((part(a), part(b)) for a, b in graph.edges if part(a) != part(b))
    assert list(nx.simple_cycles(parts)) == []
    assert not [(a, b) for a, b in parts.edges if "pcalg_bridge" in a and "marginal" in b]


@pytest.mark.parametrize("module", [m for m in FILES if "." in m])
def test_a_module_imports_only_what_other_subpackages_offer(module):
    for source, name in imports(module):
        if part(source) != part(module) and part(source) in PACKAGES and source != "marginal":
            assert source == part(source)
            assert target(source, name) != source or hasattr(importlib.import_module(source), name)
        assert not (name or "").startswith("_") or target(source, name) != source


def test_the_papers_half_imports_nothing_of_what_we_add():
    names = ("tables", "rows", "inputs", "learners", "engine", "resampling", "ancestry", "scores")
    paper = {f"marginal.{name}" for name in (*names, "study", "output", "notes")}
    assert paper <= {part(module) for module in FILES}
    for module in (module for module in FILES if part(module) in paper):
        used = {part(target(*imported)) for imported in imports(module)}
        assert {name for name in used if name.startswith("marginal")} <= paper, module


def test_marginal_imports_only_the_bridges_packages():
    sources = {source for m in FILES if m.startswith("marginal") for source, _ in imports(m)}
    assert {source for source in sources if source.startswith("pcalg_bridge")} <= PACKAGES


def test_only_the_learners_know_which_learner_runs():
    names = {*learners.NAMED, *(learner.__name__ for learner in learners.NAMED.values())}
    for module, path in FILES.items():
        if part(module) not in ("marginal.learners", "marginal.probability"):
            nodes = list(ast.walk(ast.parse(path.read_text())))
            used = {node.value for node in nodes if isinstance(node, ast.Constant)}
            used |= {node.id for node in nodes if isinstance(node, ast.Name)}
            assert not used & names, module


def test_kernels_call_only_what_their_cache_key_covers():
    folders = [package for package in PACKAGES if package.startswith("marginal.engine.")]
    assert len(folders) >= 3
    for module in FILES:
        if home := next((folder for folder in folders if module.startswith(f"{folder}.")), None):
            for value in vars(importlib.import_module(module)).values():
                if hasattr(value, "py_func"):
                    assert value.py_func.__module__.rpartition(".")[0] in (
                        home,
                        "marginal.engine.kernels",
                    )


@pytest.mark.parametrize("package", [marginal, pcalg_bridge])
def test_no_module_shadows_a_public_name(package):
    assert not [name for name in package.__all__ if f"{package.__name__}.{name}" in FILES]


def test_the_wheel_holds_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == PACKAGES | {"pcalg_bridge.r"}


@pytest.mark.parametrize("package", ["marginal", "pcalg_bridge", "pcalg_bridge.session"])
def test_a_name_that_loads_on_first_use_is_the_one_that_its_package_declares(package):
    for source, name in imports(package):
        declared = getattr(importlib.import_module(source), name)
        assert getattr(importlib.import_module(package), name) is declared
