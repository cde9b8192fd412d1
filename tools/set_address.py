"""Give notebooks the Colab cell, with the repository's address from `_config.yml`, as their first.

    python tools/set_address.py NOTEBOOK...

Colab opens a notebook with nothing beside it, so each must hold the address itself.
"""

import json
import sys
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).parents[1]
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}, "tags": ["remove-cell"]}


def address() -> str:
    return yaml.safe_load((ROOT / "_config.yml").read_bytes())["repository"]["url"] or ""


def colab_cell(url: str) -> str:
    source = (ROOT / "tools" / "colab_cell.py").read_text(encoding="utf-8").strip()
    return source.replace('REPOSITORY = ""', f"REPOSITORY = {json.dumps(url)}")


def set_address(path: str | Path, url: str) -> None:
    notebook = nbformat.read(path, 4)
    if notebook.cells[0].id != "colab":
        notebook.cells.insert(0, nbformat.v4.new_code_cell(id="colab", metadata=_FOLDED))
    notebook.cells[0].source = colab_cell(url)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        set_address(name, address())
