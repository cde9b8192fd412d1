"""The command's picture: for each file, its first frame, that frame's matrix, and a history."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linkml_utils.conformations import Conformations
from linkml_utils.plots.curves import draw
from linkml_utils.plots.matrices import matrix
from linkml_utils.plots.style import COLOURS, COMPONENTS, label
from linkml_utils.topology.location import locate
from linkml_utils.writhe import writhe_matrix

MOST_BEADS = 5000  # for the matrix and the knotted arc
_KNOTTED = COLOURS[3]

History = Mapping[str, Sequence[tuple]]  # for each field, its (frame, value) pairs


def save_overview(
    files: Sequence[tuple[str, Conformations, History]], path: Path, **search: Any
) -> None:
    """Write one row of panels for each title, frame and history. Options go to `locate`."""
    figure = Figure((11.5, 3.6 * len(files)), dpi=130, layout="constrained")
    rows = figure.subfigures(len(files), squeeze=False)[:, 0]
    for row, (title, frame, history) in zip(rows, files, strict=True):
        row.suptitle(title, parse_math=False)
        moving = any(pairs and pairs[-1][0] for pairs in history.values())
        small = sum(frame.sizes) <= MOST_BEADS
        axes = row.subplots(1, 1 + small + moving, squeeze=False)[0]
        _curve(frame, locate(frame, **search)[0] if small else (), axes[0])
        if small:
            values = writhe_matrix(frame)[0]
            blocks = frame.sizes if len(frame.sizes) <= len(COMPONENTS) else ()
            matrix(values, axes[1], sizes=blocks, limit=np.quantile(np.abs(values), 0.998))
        if moving:
            _history(history, axes[-1])
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def _curve(frame: Conformations, found: Any, ax: Axes) -> None:
    # The second colour is left out, as too like the knotted arc's.
    palette = to_rgba_array([COMPONENTS[0], *COMPONENTS[2:]])
    paint = np.repeat(palette[np.arange(len(frame.sizes)) % len(palette)], frame.sizes, axis=0)
    arcs = [arc for arc in (found if isinstance(found, tuple) else [found]) if arc and arc.length]
    for arc in arcs:
        paint[arc.beads] = to_rgba_array(_KNOTTED)
    draw(frame, ax, colours=paint, width=float(np.clip(60 / np.sqrt(len(paint)), 1, 5)))
    where = f": {label(arcs[0].name)} in beads {arcs[0].start} to {arcs[0].end}" if arcs else ""
    ax.set_title("frame 0" + (where if len(arcs) < 2 else ": knotted arcs in red"), size="medium")


def _history(history: History, ax: Axes) -> None:
    for (field, pairs), colour in zip(history.items(), COLOURS, strict=False):
        values = [label(value) if isinstance(value, str) else value for _, value in pairs]
        frames = [frame for frame, _ in pairs]
        ax.plot(frames, values, ".", color=colour, label=field, rasterized=True)
    ax.set(xlabel="frame", ylabel=" and ".join(history))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if len(history) > 1:
        ax.legend()
