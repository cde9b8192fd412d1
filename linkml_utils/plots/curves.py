"""Curves drawn as outlined tubes, back to front, so that one sees which strand passes over."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle

from linkml_utils.conformations import Conformations, Curves, one_frame
from linkml_utils.plots.style import COMPONENTS, label
from linkml_utils.shapes import random_rotations, resample

Colours = Sequence[Any] | np.ndarray | None  # one for all, for each component or for each bead

_PIECES = 700  # short pieces per picture: each is drawn at one depth
_DART = np.array([(1, 0), (-0.9, 0.65), (-0.5, 0), (-0.9, -0.65), (1, 0)])


def best_view(curves: Curves, *, closed: bool | None = None) -> np.ndarray:
    """The rotation, (3, 3), after which the first frame hides least of itself from +z."""
    from scipy.spatial.distance import pdist

    frame = one_frame(curves, 0, closed)
    points = resample(frame, max(3, 160 // len(frame.sizes))).xyz[0]
    points = (points - points.mean(axis=0)) / (points.std(axis=0).max() or 1)
    views = random_rotations(400, np.random.default_rng(0))
    overlap = [np.exp(-pdist(points @ view[:2].T, "sqeuclidean") / 0.03).sum() for view in views]
    view = views[np.argmin(overlap)]
    x, y = np.linalg.svd(points @ view[:2].T, full_matrices=False).Vh[0]
    return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]]) @ view  # the long axis lies flat


def bead_colours(frame: Conformations, colours: Colours) -> np.ndarray:
    """Each bead's colour as RGBA, (beads, 4); by default its component's."""
    beads = sum(frame.sizes)
    if colours is None:
        colours = [COMPONENTS[k % len(COMPONENTS)] for k in range(len(frame.sizes))]
    paint = to_rgba_array(colours if isinstance(colours, str) else list(colours))
    if len(paint) == beads:
        return paint
    if len(paint) not in (1, len(frame.sizes)):
        raise ValueError(f"give one colour, or one per component or bead, not {len(paint)}")
    return np.repeat(paint, frame.sizes if len(paint) > 1 else beads, axis=0)


def draw(
    curves: Curves,
    ax: Axes | None = None,
    *,
    closed: bool | None = None,
    colours: Colours = None,
    view: np.ndarray | None = None,
    width: float = 5,
    beads: bool = False,
    arrows: bool = False,
    smooth: bool = False,
) -> Axes:
    """Draw the first frame.

    Args:
        closed: Whether a bare array is a ring or an open chain.
        colours: One for all, for each component or for each bead.
        view: A rotation to apply before looking down from +z; by default `best_view`.
        width: Of the tube, in points.
        beads: Mark each bead.
        arrows: Mark each component's direction.
        smooth: Join the beads by a spline instead of straight bonds.
    """
    frame = one_frame(curves, 0, closed)
    ax = ax or plt.subplots(figsize=(3.2, 3.2))[1]
    xyz = frame.xyz[0] @ (best_view(frame) if view is None else view).T
    paint = bead_colours(frame, colours)

    cuts = -(-_PIECES // len(xyz))
    share = np.arange(cuts)[:, None] / cuts
    points = xyz[:, None] + share * (xyz[frame.successor] - xyz)[:, None]
    if smooth:
        points += _bulge(xyz, frame.successor, share)
    points = points.reshape(-1, 3)
    after = Conformations(points, tuple(cuts * n for n in frame.sizes), frame.closed).successor
    before = _predecessor(after)
    depth = (points[:, 2] + points[after, 2]) / 2
    fill = np.repeat(paint, cuts, axis=0)
    fill[:, :3] *= 0.8 + 0.2 * (depth[:, None] - depth.min()) / (np.ptp(depth) or 1)

    strokes: list[tuple[np.ndarray, Any, float]] = []
    for i in np.argsort(depth):
        # The colour runs on past the piece's ends, to cover its neighbours' outlines.
        j = after[i]
        path = points[[before[before[i]], before[i], i, j, after[j], after[after[j]]], :2]
        strokes += [(path[1:-1], "0.15", width + 1.6), (path, fill[i], width)]
    paths, shades, widths = zip(*strokes, strict=True)
    tubes = LineCollection(paths, colors=shades, linewidths=widths, capstyle="butt", clip_on=False)
    ax.add_collection(tubes)
    if beads:
        x, y, _ = xyz[_visible(points, xyz)].T
        ax.scatter(x, y, s=0.2 * width**2, c="0.15", lw=0, zorder=3)
    for chain in frame.slices if arrows else ():
        tip = chain.start + np.argmax(np.linalg.norm(xyz[chain, :2] - xyz[:, :2].mean(0), axis=1))
        dx, dy, _ = xyz[frame.successor[tip]] - xyz[tip]
        marker = MarkerStyle(_DART).rotated(rad=np.arctan2(dy, dx))
        ax.plot(
            *xyz[tip, :2], marker=marker, ms=4 * width, mfc=paint[tip], mec="0.15", clip_on=False
        )
    ax.margins(0.1)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax


def _predecessor(successor: np.ndarray) -> np.ndarray:
    before = np.arange(len(successor))
    bonded = np.flatnonzero(successor != before)
    before[successor[bonded]] = bonded
    return before


def _bulge(xyz: np.ndarray, successor: np.ndarray, share: np.ndarray) -> np.ndarray:
    """How far a Catmull-Rom spline departs from each bond, at these shares of the way along it."""
    bend = (xyz[successor] - 2 * xyz + xyz[_predecessor(successor)])[:, None]
    return -share * (1 - share) * ((1 - share) * bend + share * bend[successor]) / 2


def _visible(points: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """Which beads have no strand right in front of them."""
    from scipy.spatial import KDTree

    reach = 0.025 * np.ptp(points[:, :2], axis=0).max()
    near = KDTree(points[:, :2]).query_ball_point(xyz[:, :2], reach)
    return np.array([points[found, 2].max() for found in near]) < xyz[:, 2] + 1.5 * reach


def gallery(shapes: Mapping[str, Curves], columns: int = 3, **options: Any) -> None:
    """Draw several shapes in a grid, each under its name. Options go to `draw`."""
    columns = min(columns, len(shapes))
    rows, side = -(-len(shapes) // columns), min(3.2, 8.4 / columns)
    _, axes = plt.subplots(
        rows, columns, figsize=(side * columns, 0.9 * side * rows), squeeze=False
    )
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, (name, shape) in zip(axes.flat, shapes.items(), strict=False):
        draw(shape, ax, **options).set_title(label(name), fontsize="large", pad=10)
