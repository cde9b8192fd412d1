"""Write `book/results.md`, filling its template with figures from the notebooks' outputs.

    python tools/make_results.py FOLDER

FOLDER holds `book/` and `notebooks/`. Each chapter prints its figures, as lines "name: figure", in
a cell tagged "results".
"""

import re
import sys
from pathlib import Path

import jinja2
import nbformat


def figures(notebook: Path) -> dict[str, str]:
    cells = [c for c in nbformat.read(notebook, 4).cells if "results" in c.metadata.get("tags", ())]
    text = "".join(output.text for cell in cells for output in cell.outputs)
    return dict(line.split(": ", 1) for line in text.splitlines())


def results_page(folder: Path) -> str:
    chapters = {int(path.name[:2]): path for path in (folder / "notebooks").glob("[0-9]*.ipynb")}
    printed = {number: figures(path) for number, path in chapters.items()}

    def figure(chapter: int, name: str) -> str:
        if name not in printed[chapter]:
            raise KeyError(f"the outputs of chapter {chapter} have no figure {name!r}")
        return printed[chapter][name]

    def ours(chapter: int, name: str) -> str:
        """The figure in bold, and its interval and sample in small print."""
        value, _, detail = figure(chapter, name).removesuffix(")").partition(" (")
        detail = re.sub(r"95% interval;? ", "", detail)
        detail = re.sub(r"([\d,]+) frames from \1 runs", r"\1 runs", detail)
        return f"**{value}** <small>{detail}</small>" if detail else f"**{value}**"

    def link(chapter: int, section: str, text: str = "") -> str:
        return f"[{text or f'Chapter {chapter}'}](../notebooks/{chapters[chapter].name}#{section})"

    source = (folder / "book" / "results.md.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    return template.render(ours=ours, figure=figure, link=link)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    (root / "book" / "results.md").write_text(results_page(root), encoding="utf-8")
