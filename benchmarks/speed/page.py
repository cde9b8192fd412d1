"""The tables and the plot of book/speed.md, made from the results."""

import re
from pathlib import Path
from typing import Any

import numpy as np

PAGE = Path(__file__).parents[2] / "book" / "speed.md"
PLOT = PAGE.parent / "_static" / "speed.png"
_PANELS = {
    "simulate": ("Simulation", "seconds per bead-step"),
    "writhe_matrix": ("Writhe matrix", "seconds per frame"),
    "identify": ("Name", "seconds per frame"),
    "locate": ("Knotted arc", "seconds per frame"),
}

Row = dict[str, Any]


def _rounded(value: float) -> str:
    return np.format_float_positional(value, 3 if value >= 100 else 2, fractional=False, trim="-")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    units = {"s": 1, "ms": 1e-3, "µs": 1e-6}
    unit, size = next((pair for pair in units.items() if seconds >= pair[1]), ("ns", 1e-9))
    return f"{_rounded(seconds / size)} {unit}"


def _target(text: str, met: bool) -> str:
    return text if met else f"**{text}: missed**"


def _race(row: Row) -> Row:
    ratio, target = row["theirs"] and row["theirs"] / row["ours"], row["target"]
    return {
        "Function": f"`{row['job']}`",
        "Input": row["input"].replace(" 1 frames", " 1 frame"),
        "Ours": _duration(row["ours"]),
        "Peer": f"{row['peer']} {_duration(row['theirs'])}".strip(),
        "Ratio": _rounded(ratio) if ratio else "",
        "Target": _target(f"{target:g}", ratio >= target) if target else "",
        "Answers": row["check"],
    }


def _figure(row: Row) -> Row:
    value, least, most, target = row["value"], row["least"], row["most"], ""
    if least or most:
        target = (
            _target(f"≥ {least}", value >= least) if least else _target(f"≤ {most}", value <= most)
        )
    digits = f"{value:.2f}" if row["unit"] == "×" else _rounded(value)
    return {"Measure": row["what"], "Result": f"{digits} {row['unit']}", "Target": target}


def table(rows: list[Row]) -> str:
    """Markdown, without the columns that are empty, or that name one function throughout."""
    cells = [_race(row) if "ours" in row else _figure(row) for row in rows]
    columns = [key for key in cells[0] if any(row[key] for row in cells)]
    if len({row.get("Function") for row in cells}) == 1:
        columns = [key for key in columns if key != "Function"]
    lines = [columns, ["---"] * len(columns), *([row[key] for key in columns] for row in cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plot(rows: list[Row]) -> None:
    import matplotlib.pyplot as plt

    from linkml_utils.plots import use_style

    use_style()
    figure, axes = plt.subplots(2, 2, figsize=(8, 6), sharex=True, layout="constrained")
    for ax, (job, (title, unit)) in zip(axes.flat, _PANELS.items(), strict=True):
        own = [row for row in rows if row["job"] == job]
        beads = [row["beads"] for row in own]
        ax.loglog(beads, [row["theirs"] for row in own], "s--", color="0.45", label=own[0]["peer"])
        ax.loglog(beads, [row["ours"] for row in own], "o-", color="C0", label="linkml_utils")
        ax.set(title=title, ylabel=unit)
        ax.legend()
    for ax in axes[-1]:
        ax.set_xlabel("beads")
    figure.savefig(PLOT, dpi=130, facecolor="white")


def write(results: dict[str, Any]) -> None:
    """Fill the page between each `<!-- name -->` and the next `<!-- end -->`."""
    texts = {name: table(rows) for name, rows in results["tables"].items()}
    texts["machine"] = f"Measured on {results['machine']}."
    page = PAGE.read_text("utf-8")
    for name, text in texts.items():
        block = f"<!-- {name} -->\n\n{text}\n\n<!-- end -->"
        page = re.sub(f"(?s)<!-- {name} -->.*?<!-- end -->", block.replace("\\", r"\\"), page)
    PAGE.write_text(page, "utf-8")
    if "sizes" in texts:
        _plot(results["tables"]["sizes"])
