"""Closing open chains, each with three more points, so that they have a knot type."""

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.topology import hull
from linkml_utils.topology.segments import KERNEL, Vector, along, at, dot, minus, unit

POINTS = 3
_FAR = 4.0  # in radii of the ball that holds the beads; beyond 3 the distance changes nothing
# A closure is bent a little in these directions, or on a lattice it would run through beads.
_ASKEW = ((0.53, -0.71, 0.37), (-0.29, 0.43, 0.83), (0.79, 0.47, -0.31))
_BEND = 1e-6

Path = tuple[Vector, Vector, Vector]


@njit(**KERNEL)
def in_unit_ball(xyz: np.ndarray) -> np.ndarray:
    """One frame about its centroid, scaled so that the farthest bead is at distance 1."""
    points, centre, radius = np.empty((len(xyz), 3)), (0.0, 0.0, 0.0), 1e-300
    for i in range(len(xyz)):
        centre = along(centre, 1 / len(xyz), minus(at(xyz, i), at(xyz, 0)))
    for i in range(len(xyz)):
        for k in range(3):
            points[i, k] = xyz[i, k] - xyz[0, k] - centre[k]
        radius = max(radius, np.sqrt(dot(at(points, i), at(points, i))))
    for i in range(len(xyz)):
        for k in range(3):
            points[i, k] /= radius
    return points


@njit(**KERNEL)
def _outside(last: Vector, out: Vector, first: Vector, back: Vector, far: float) -> Path:
    """From `last` along `out`, round the outside of the ball, and against `back` to `first`."""
    leaving = along(last, far, along(out, _BEND, _ASKEW[0]))
    returning = along(first, far, along(back, _BEND, _ASKEW[1]))
    between = along(along(unit(leaving), 1.0, unit(returning)), 0.01, _ASKEW[2])
    return leaving, along((0.0, 0.0, 0.0), 2 * far, unit(between)), returning


@njit(**KERNEL)
def least_interfering(around: hull.Hull, first: Vector, last: Vector, order: int) -> Path:
    """The path from `last` to `first`: straight, or out through the nearest faces if shorter.

    This is the closure of Tubiana, Orlandini and Micheletti (2011). Each `order` goes farther
    out, which keeps several chains' paths apart.
    """
    (depth, out), (other, back) = hull.way_out(around, last), hull.way_out(around, first)
    gap = minus(first, last)
    if np.sqrt(dot(gap, gap)) >= depth + other:
        return _outside(last, out, first, back, _FAR + order)
    return (
        along(along(last, 0.25, gap), _BEND, _ASKEW[0]),
        along(along(last, 0.50, gap), _BEND, _ASKEW[1]),
        along(along(last, 0.75, gap), _BEND, _ASKEW[2]),
    )


@njit(**KERNEL)
def _fill(xyz: np.ndarray, plan: np.ndarray, directions: np.ndarray, closed: np.ndarray) -> None:
    """Each row of `plan` is a component's first bead, its size, and whether it is open."""
    for frame in range(len(xyz)):
        points = in_unit_ball(xyz[frame])
        around = hull.begin(at(points, 0), len(points))
        if not len(directions):
            hull.add(around, points)
        done = 0
        for order in range(len(plan)):
            start, size = plan[order, 0], plan[order, 1]
            for i in range(size):
                for k in range(3):
                    closed[frame, done + i, k] = points[start + i, k]
            done += size
            if plan[order, 2]:
                first, last = at(points, start), at(points, start + size - 1)
                if len(directions):
                    out = unit(at(directions, frame * len(plan) + order))
                    path = _outside(last, out, first, out, _FAR + order)
                else:
                    path = least_interfering(around, first, last, order)
                for i in range(POINTS):
                    for k in range(3):
                        closed[frame, done + i, k] = path[i][k]
                done += POINTS


def close(curves: Conformations, directions: np.ndarray | None = None) -> Conformations:
    """Rings, centred and scaled, in which `POINTS` new beads follow each open chain.

    Args:
        directions: (frames, components, 3), along which both ends of a chain are led out. Left
            out, the closure is the one that interferes least with the hull of all the beads.
    """
    opened = np.logical_not(curves.rings)
    plan = np.column_stack([[beads.start for beads in curves.slices], curves.sizes, opened])
    sizes = tuple((plan[:, 1] + POINTS * opened).tolist())
    closed = np.empty((len(curves), sum(sizes), 3))
    ways = np.empty((0, 3)) if directions is None else np.array(directions, float).reshape(-1, 3)
    _fill(np.array(curves.xyz, float), plan, ways, closed)
    return Conformations(closed, sizes)


def origins(curves: Conformations) -> np.ndarray:
    """For each bead of `close(curves)`, its number in `curves`; a closure counts as the end's."""
    copies = np.ones(sum(curves.sizes), int)
    for beads, ring in zip(curves.slices, curves.rings, strict=True):
        copies[beads.stop - 1] += 0 if ring else POINTS
    return np.repeat(np.arange(len(copies)), copies)
