"""What every stored notebook must have, and the pages that are made from them."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("notebooks/*.ipynb"))
NOTEBOOKS = CHAPTERS + sorted(ROOT.glob("book/*.ipynb"))


def tool(name):
    return runpy.run_path(str(ROOT / "tools" / f"{name}.py"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_first_cell_has_the_address(path):
    address = tool("set_address")
    first = nbformat.read(path, 4).cells[0]
    assert first.source == address["colab_cell"](address["address"]()), "run `make address`"


def test_the_colab_cell_does_nothing_elsewhere_and_keeps_the_address_as_text(monkeypatch):
    monkeypatch.setattr("subprocess.run", lambda *args, **_: pytest.fail(f"it ran {args}"))
    address, names = '"; raise SystemExit("\\n', {}
    exec(tool("set_address")["colab_cell"](address), names)
    assert names["REPOSITORY"] == address and "book" not in names


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_exercises_with_executed_solutions(path):
    cells = nbformat.read(path, 4).cells
    (start,) = (k for k, cell in enumerate(cells) if "## Exercises" in cell.source)
    solutions = cells[start + 1 : -1 : 2]
    assert len(solutions) >= 2
    assert all("hide-cell" in cell.metadata.tags and cell.outputs for cell in solutions)


def test_the_results_page_matches_the_stored_outputs():
    page = (ROOT / "book" / "results.md").read_text(encoding="utf-8")
    assert page == tool("make_results")["results_page"](ROOT), "run tools/make_results.py ."


def test_the_front_pages_code_does_what_its_comments_say():
    page = (ROOT / "book" / "index.md").read_text(encoding="utf-8")
    (code,), names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    exec(code, names)
    claims = re.findall(r"^(.+?)  # '(.+?)'", code, re.MULTILINE)
    assert len(claims) == 2 and all(eval(line, names) == answer for line, answer in claims)
