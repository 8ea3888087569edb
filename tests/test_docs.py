"""Runs the examples in the README, in docs/ and in docstrings."""

import doctest
import importlib.util
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

import marginal
import pcalg_bridge
from marginal.cli import main
from marginal.cli.parser import build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
MARGINAL_COMMAND = (
    r"^(?:marginal|\./run(?! test| python)|docker run (?!.*--entrypoint).* pcalg-bridge) (.*)"
)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


@each_page
def test_examples(page, cli, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo, "demo")
    names = {}
    for language, code in blocks(page):
        assert language in ("pycon", "console", "sh", "text")
        if re.search("causal_?learn", code) and not importlib.util.find_spec("causallearn"):
            pytest.skip("causal-learn is not installed")
        if language == "pycon":
            assert any(example.want for example in doctest.DocTestParser().get_examples(code))
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            for command, shown in re.findall(
                r"^\$ (.*)\n((?:[^$].*\n)*)", code.replace("\\\n", ""), re.MULTILINE
            ):
                program, *arguments = shlex.split(command)
                if program == "Rscript":
                    subprocess.run([program, *arguments], check=True)
                    continue
                exit_code, output, errors = cli(*arguments)
                assert (program in ("marginal", "./run"), exit_code) == (True, 0), errors
                assert shown.strip(), f"{command} shows no output"
                for part in shown.split("...\n"):
                    assert part in output
        elif language == "sh":
            for arguments in re.findall(MARGINAL_COMMAND, code, re.MULTILINE):
                build_parser().parse_args(shlex.split(arguments, comments=True))


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_public_name_is_documented():
    text = (ROOT / "docs" / "reference" / "api.md").read_text()
    names = [*pcalg_bridge.__all__, *marginal.__all__]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", text)] == []


def test_the_notebook_is_the_tutorial():
    """After a change to the page: scripts/notebook > examples/tutorial.ipynb"""
    kept = json.loads((ROOT / "examples" / "tutorial.ipynb").read_text())
    assert kept == json.loads(subprocess.check_output([sys.executable, ROOT / "scripts/notebook"]))
    page = (ROOT / "docs" / "tutorial.md").read_text().replace("\\\n    ", "")
    cells = ["".join(cell["source"]) for cell in kept["cells"] if cell["cell_type"] == "code"]
    lines = [line.removeprefix("!") for cell in cells for line in cell.splitlines()]
    assert lines == re.findall(r"^(?:\$|>>>) (.*)", page, re.MULTILINE)


def test_the_citation_is_of_this_version():
    assert f"\nversion: {marginal.__version__}\n" in (ROOT / "CITATION.cff").read_text()
