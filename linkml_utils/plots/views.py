"""Views that a reader can turn, in Jupyter and on a web page.

Each is one piece of HTML with its own script and data, so it needs no network. Where scripts do
not run, it shows a still picture.
"""

import base64
import html
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imsave

from linkml_utils.conformations import Conformations, Curves, as_conformations, one_frame
from linkml_utils.plots import matrices
from linkml_utils.plots.curves import Colours, bead_colours, best_view, draw
from linkml_utils.plots.style import label
from linkml_utils.writhe import writhe_matrix

MOST_POINTS = 100_000  # beads, summed over the shapes or frames of one view
MOST_BONDS = 500  # in a matrix view
_STILLS = 4


@dataclass(frozen=True)
class View:
    """Shown by Jupyter as the last line of a cell. `html` also works as a file of its own."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def rotatable(
    shapes: Curves | Mapping[str, Curves],
    *,
    closed: bool | None = None,
    colours: Colours | Mapping[str, Colours] = None,
    alt: str = "A curve that can be turned",
) -> View:
    """A first frame that turns when dragged, or a menu of several by name.

    Args:
        closed: Whether a bare array is a ring or an open chain.
        colours: One for all, for each component or for each bead; or such colours by name.
        alt: What the view shows, for those who cannot see it.
    """
    named = shapes if isinstance(shapes, Mapping) else {"": shapes}
    frames = [one_frame(shape, 0, closed) for shape in named.values()]
    _check_size(sum(sum(frame.sizes) for frame in frames), MOST_POINTS)
    frames = [_facing(frame) for frame in frames]
    paints = [colours[name] if isinstance(colours, Mapping) else colours for name in named]
    return _strip("menu", frames, paints, list(named), alt)


def animation(
    curves: Curves,
    *,
    closed: bool | None = None,
    colours: Sequence[Colours] | None = None,
    captions: Sequence[str] | None = None,
    alt: str = "An animation of a curve",
) -> View:
    """All the frames, played in turn, each centred and enlarged to fill the view.

    `colours` and `captions` have one item for each frame.
    """
    film = as_conformations(curves, closed)
    _check_size(len(film) * sum(film.sizes), MOST_POINTS)
    colours = [None] * len(film) if colours is None else colours
    captions = [f"frame {k}" for k in range(len(film))] if captions is None else captions
    if not len(colours) == len(captions) == len(film):
        raise ValueError(f"give colours and a caption for each of the {len(film)} frames")
    return _strip("film", list(_facing(film)), colours, captions, alt)


def matrix_view(
    curves: Curves,
    *,
    closed: bool | None = None,
    limit: float = 0.02,
    alt: str = "A curve beside its writhe matrix",
) -> View:
    """The first frame beside its writhe matrix: pointing at an entry lights up its two bonds.

    The matrix's colours saturate at `limit`.
    """
    frame = one_frame(curves, 0, closed)
    _check_size(sum(frame.sizes), MOST_BONDS)
    values, frame = writhe_matrix(frame)[0], _facing(frame)
    figure = Figure((7, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw(frame, left, view=np.eye(3), width=4)
    image = matrices.matrix(values, right, sizes=frame.sizes, limit=limit).images[0]
    matrix = {
        "picture": _png(partial(imsave, arr=image.to_rgba(values))),
        "values": [
            np.rint(row[: p + 1] * 1e4).astype(int).tolist() for p, row in enumerate(values)
        ],
    }
    return _view({"kind": "matrix", "scenes": [_scene(frame, None, "")], **matrix}, figure, alt)


def _check_size(beads: int, most: int) -> None:
    if not 0 < beads <= most:
        raise ValueError(f"this view takes 1 to {most:,} beads in all, not {beads:,}")


def _facing(curves: Conformations) -> Conformations:
    """Each frame centred and scaled to radius 1, and all turned to the first's best view."""
    xyz = (curves.xyz - curves.xyz.mean(axis=1, keepdims=True)) @ best_view(curves).T
    radius = np.linalg.norm(xyz, axis=2).max(axis=1)[:, None, None]
    return Conformations(xyz / np.where(radius, radius, 1), curves.sizes, curves.closed)


def _strip(
    kind: str,
    frames: Sequence[Conformations],
    colours: Sequence[Colours],
    captions: Sequence[str],
    alt: str,
) -> View:
    """A view of several scenes, whose still picture has a few of them side by side."""
    shown = np.linspace(0, len(frames) - 1, min(len(frames), _STILLS)).astype(int)
    figure = Figure((min(8.4, 3.4 * len(shown)), 2.6), layout="constrained")
    for ax, k in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        draw(frames[k], ax, colours=colours[k], view=np.eye(3), width=3)
        ax.set_title(label(str(captions[k])), fontsize="small")
    scenes = list(map(_scene, frames, colours, captions))
    return _view({"kind": kind, "scenes": scenes}, figure, alt)


def _scene(frame: Conformations, colours: Colours, caption: str) -> dict[str, Any]:
    """What the script draws. Colours are listed by the bead at which each begins."""
    paint = bead_colours(frame, colours)
    changes = np.flatnonzero(np.diff(paint, axis=0, prepend=-1).any(axis=1))
    return {
        "xyz": np.rint(1000 * frame.xyz[0]).astype(int).ravel().tolist(),
        "chains": [[int(n), bool(ring)] for n, ring in zip(frame.sizes, frame.rings, strict=True)],
        "colours": {int(bead): to_hex(paint[bead]) for bead in changes},
        "caption": str(caption),
    }


def _png(save: Callable[..., None]) -> str:
    file = io.BytesIO()
    save(file, format="png", metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _view(data: dict[str, Any], still: Figure, alt: str) -> View:
    script = Path(__file__).with_suffix(".js").read_text(encoding="ascii")
    content = html.escape(json.dumps(data, separators=(",", ":")))
    picture = _png(partial(still.savefig, dpi=90))
    return View(
        f'<div class="linkml-view" data-view="{content}">'
        f'<img src="{picture}" alt="{html.escape(alt)}" style="max-width: 100%"></div>\n'
        f"<script>\n{script}</script>"
    )
