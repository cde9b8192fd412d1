"""Someone else's Whitehead link, through the very network that chapter 6 trains."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.slow
def test_solid_angles_whitehead_link_is_recognised(real):
    chapter = nbformat.read(NOTEBOOKS / "06_classifying_links.ipynb", 4)
    code = [cell for cell in chapter.cells if cell.cell_type == "code"]
    trained = next(k for k, cell in enumerate(code) if "\nnetworks = " in cell.source)
    (votes,) = (cell for cell in code if cell.source.startswith("def votes"))
    files = [str(path) for path in sorted(real.glob("SolidAngle/Whitehead_Link_*.txt"))]
    ask = nbformat.v4.new_code_cell(
        f"link = lu.read({files!r})\n"
        "answers = votes(link)\n"
        "print(lu.identify(link)[0].name, answers.idxmax(), answers.max() / answers.sum())"
    )
    chapter.cells = [*code[: trained + 1], votes, ask]
    NotebookClient(chapter, resources={"metadata": {"path": NOTEBOOKS}}).execute()

    exact, learned, share = chapter.cells[-1].outputs[-1].text.split()
    assert (exact, learned) == ("m5^2_1", "5^2_1")
    assert float(share) > 0.7
