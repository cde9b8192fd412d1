"""Closed polygons in space: checked, cut down to few corners, and projected."""

import numpy as np
from numba import njit

from linkml_utils.topology.segments import (
    KERNEL,
    Vector,
    adjacent,
    along,
    at,
    bounds,
    box_segments,
    closest,
    cross,
    dot,
    minus,
    nearby,
    place,
)

TOUCH = 1e-10  # strands nearer than this fraction of the curve's size count as touching
_MARGIN = TOUCH / 100  # still far above the rounding error of coordinates near 1


@njit(**KERNEL)
def _keep(
    points: np.ndarray, successor: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The polygon of the kept points, whose successors must already skip the others."""
    renumbered = np.empty(len(points), np.intp)
    count = 0
    for i in range(len(points)):
        renumbered[i] = count
        count += kept[i]
    fewer, onward = np.empty((count, 3)), np.empty(count, np.intp)
    for i in range(len(points)):
        if kept[i]:
            for k in range(3):
                fewer[renumbered[i], k] = points[i, k]
            onward[renumbered[i]] = renumbered[successor[i]]
    return fewer, onward


@njit(**KERNEL)
def tidy(xyz: np.ndarray, successor: np.ndarray) -> tuple[np.ndarray, np.ndarray, int, int]:
    """The polygon at size 1 without repeated beads, and two beads whose bonds touch, or -1, -1."""
    points = np.empty((len(xyz), 3))
    size = 1e-300
    for i in range(len(xyz)):
        for k in range(3):
            points[i, k] = float(xyz[i, k]) - float(xyz[0, k])
            size = max(size, abs(points[i, k]))
    for i in range(len(xyz)):
        for k in range(3):
            points[i, k] /= size

    successor, kept = successor.copy(), np.ones(len(xyz), np.bool_)
    for i in range(len(xyz)):
        while kept[i]:
            j = successor[i]
            step = minus(at(points, j), at(points, i))
            if successor[j] == i:  # a ring of two distinct points runs back along itself
                return points, successor, i, j
            if dot(step, step) > (10 * TOUCH) ** 2:
                break
            kept[j], successor[i] = False, successor[j]
    bead = np.flatnonzero(kept)
    points, successor = _keep(points, successor, kept)

    boxes, found = box_segments(points, successor), np.empty(len(points), np.intp)
    for i in range(len(points)):
        a, b = at(points, i), at(points, successor[i])
        third = successor[successor[i]]
        if successor[third] == i:  # a triangle's sides are all adjacent, yet it can be flat
            gap = closest(a, b, at(points, third), along(at(points, third), TOUCH, minus(b, a)))[2]
            if dot(gap, gap) < TOUCH**2:
                return points, successor, bead[i], bead[third]
        low, high = bounds(a, b, b, TOUCH)
        for k in range(nearby(boxes, low, high, i + 1, found)):
            j = found[k]
            if not adjacent(successor, i, j):
                gap = closest(a, b, at(points, j), at(points, successor[j]))[2]
                if dot(gap, gap) < TOUCH**2:
                    return points, successor, bead[i], bead[j]
    return points, successor, -1, -1


@njit(**KERNEL)
def _separates(axis: Vector, u: Vector, v: Vector, p: Vector, q: Vector) -> bool:
    """Whether, along `axis`, the triangle (0, u, v) and the segment pq leave a gap."""
    margin = _MARGIN * (abs(axis[0]) + abs(axis[1]) + abs(axis[2]))
    du, dv, dp, dq = dot(axis, u), dot(axis, v), dot(axis, p), dot(axis, q)
    return min(dp, dq) > max(0.0, du, dv) + margin or max(dp, dq) < min(0.0, du, dv) - margin


@njit(**KERNEL)
def _misses(u: Vector, v: Vector, p: Vector, q: Vector) -> bool:
    """Whether the segment pq certainly misses the triangle (0, u, v).

    Any axis that shows a gap is a proof, however badly it was rounded, so flat and collinear
    arrangements need no cases of their own, only more axes to try.
    """
    if _separates(cross(u, v), u, v, p, q):
        return True
    run, origin = minus(q, p), (0.0, 0.0, 0.0)
    for edge in (u, v, minus(v, u)):
        if _separates(cross(edge, run), u, v, p, q):
            return True
    for start, edge, point in ((origin, u, p), (origin, v, p), (u, minus(v, u), p), (p, run, u)):
        if _separates(cross(edge, cross(edge, minus(point, start))), u, v, p, q):
            return True
    return False


@njit(**KERNEL)
def reduce(
    points: np.ndarray, successor: np.ndarray, longest: float
) -> tuple[np.ndarray, np.ndarray]:
    """Cut every corner whose triangle no other segment meets, leaving no side over `longest`.

    Sliding two sides of an empty triangle onto the third cannot change the link (Koniaris and
    Muthukumar, 1991; Taylor, 2000). An open chain keeps its ends.
    """
    successor = successor.copy()
    while True:
        count = len(points)
        boxes, found = box_segments(points, successor), np.empty(count, np.intp)
        kept = np.ones(count, np.bool_)
        for i in range(count):
            j = successor[i]
            k = successor[j]
            a, b, c = at(points, i), at(points, j), at(points, k)
            if not kept[i] or j == k or successor[k] == i:
                continue
            if dot(minus(c, a), minus(c, a)) > longest**2:
                continue
            low, high = bounds(a, b, c, _MARGIN)
            for n in range(nearby(boxes, low, high, 0, found)):
                other = found[n]
                if not kept[other] or other in (i, j, k) or successor[other] == i:
                    continue
                p, q = minus(at(points, other), a), minus(at(points, successor[other]), a)
                if not _misses(minus(b, a), minus(c, a), p, q):
                    break
            else:
                kept[j], successor[i] = False, k
                place(boxes, count, i, a, c)
        points, successor = _keep(points, successor, kept)
        if len(points) == count:
            return points, successor


@njit(inline="always", **KERNEL)
def crossing(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[float, float, float, bool]:
    """How ab and cd cross from +z: the sign, how far along each, and whether ab is on top.

    The sign is 0 if they do not cross, and not a number if rounding leaves any of this in doubt.
    """
    u, v = minus(b, a), minus(d, c)
    doubt = 1e-14 * (abs(u[0]) + abs(u[1]) + abs(v[0]) + abs(v[1]))
    # Signed areas tell the side of each segment on which the other's two ends lie.
    at_c, at_d = cross(u, minus(c, a))[2], cross(u, minus(d, a))[2]
    if min(at_c, at_d) > doubt or max(at_c, at_d) < -doubt:
        return 0.0, 0.0, 0.0, False
    at_a, at_b = cross(v, minus(a, c))[2], cross(v, minus(b, c))[2]
    if min(at_a, at_b) > doubt or max(at_a, at_b) < -doubt:
        return 0.0, 0.0, 0.0, False
    s, t = at_a / (at_a - at_b), at_c / (at_c - at_d)
    rise = a[2] + s * u[2] - c[2] - t * v[2]
    if min(abs(at_a), abs(at_b), abs(at_c), abs(at_d)) <= doubt:
        return np.nan, s, t, False
    if abs(rise * (at_a - at_b)) <= doubt * (abs(u[2]) + abs(v[2])):
        return np.nan, s, t, False
    return 1.0 if (at_d > 0) == (rise > 0) else -1.0, s, t, rise > 0


@njit(inline="always", **KERNEL)
def record(rows: np.ndarray, row: int, i: int, j: int, seen: tuple) -> None:
    """Write what `crossing` saw of segments i and j as a row of `crossings`."""
    sign, s, t, on_top = seen
    rows[row, 1 - on_top], rows[row, 0 + on_top], rows[row, 2] = i + s, j + t, sign


@njit(**KERNEL)
def crossings(points: np.ndarray, successor: np.ndarray, view: np.ndarray, most: int) -> np.ndarray:
    """The crossings seen from +z after the rotation `view`, as rows (over, under, sign).

    `over` and `under` are places along the polygon: a segment's number plus a fraction. If the
    view is not generic, or shows more than `most` crossings, the one row returned is not a number.
    """
    turned, flat = np.empty_like(points), np.zeros_like(points)
    for i in range(len(points)):
        for k in range(3):
            turned[i, k] = dot(at(view, k), at(points, i))
        flat[i, 0], flat[i, 1] = turned[i, 0], turned[i, 1]
    boxes, found = box_segments(flat, successor), np.empty(len(points), np.intp)
    rows, count = np.empty((min(most, len(points) ** 2 // 2) + 1, 3)), 0
    for i in range(len(points)):
        low, high = bounds(at(flat, i), at(flat, successor[i]), at(flat, i), _MARGIN)
        a, b = at(turned, i), at(turned, successor[i])
        for k in range(nearby(boxes, low, high, i + 1, found)):
            j = found[k]
            if adjacent(successor, i, j) or successor[i] == i or successor[j] == j:
                continue
            seen = crossing(a, b, at(turned, j), at(turned, successor[j]))
            if seen[0] != 0:
                if np.isnan(seen[0]) or count == most:
                    return np.full((1, 3), np.nan)
                record(rows, count, i, j, seen)
                count += 1
    return rows[:count]
