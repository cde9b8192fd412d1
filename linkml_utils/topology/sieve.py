"""A compiled sieve that rules out arcs of a chain which cannot hold its knot.

The arcs from one bead share a growing hull, and all share one projection of the chain, to which
only the closure's crossings are added. An arc fails if it shows fewer crossings than the knot
needs, or has another determinant, and a ring's arc fails if the rest has a knot's determinant.
Passing proves nothing.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from linkml_utils.conformations import Conformations
from linkml_utils.topology import closure, gauss, hull, polygon
from linkml_utils.topology.diagram import VIEWS
from linkml_utils.topology.naming import SIMPLIFIED_CROSSINGS
from linkml_utils.topology.segments import KERNEL, Vector, along, at, column, cross, dot, minus

_LONG_CODE = 80  # visits; from here on, reducing the polygon costs less than the determinant
_MOST_ROWS = 2000
_CLEAR = 1e-9  # far above rounding, for points in the unit ball
_TILT = np.linalg.qr(np.eye(3) + 0.05 * VIEWS[0]).Q  # off any axis of symmetry
_TURNS = 40  # of a plane, in the search for one that touches an arc only at its end

Span = tuple[int, int]  # an arc's first bead and its number of beads


class Sieve(NamedTuple):
    """A chain turned to its view and written out twice, its crossings, and what its knot needs."""

    points: np.ndarray
    columns: np.ndarray  # the points again, transposed and padded, for loops that vectorise
    rows: np.ndarray
    views: np.ndarray
    ring: bool
    crossings: int
    determinant: int

    @classmethod
    def of(cls, chain: Conformations, crossings: int) -> "Sieve":
        """For one frame of one chain, whose knot has at least so many crossings."""
        ring = chain if chain.closed else closure.close(chain)
        code = gauss.sketch(np.array(ring.xyz[0], float), ring.successor, VIEWS[:12])[0]
        points = closure.in_unit_ball(np.array(chain.xyz[0], float))
        # The flattest view shows few crossings. It may be a mirror image, which the sieve ignores.
        points = points @ np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1] @ _TILT
        rows = polygon.crossings(points, chain.successor, np.eye(3), _MOST_ROWS)
        points, needs = np.concatenate([points, points]), (crossings, gauss.determinant(code))
        columns = np.concatenate([points, np.zeros((hull.BLOCK + closure.POINTS, 3))]).T.copy()
        return cls(points, columns, rows, VIEWS[:2], bool(chain.closed), *needs)

    def best(self, starts: np.ndarray, lengths: np.ndarray, limit: Span) -> tuple[int, Span]:
        """The best arc that passes and beats `limit`, and its row; or else -1 and `limit`.

        Each start has a row of rising lengths. The shorter arc is better, and of two equally long
        the one whose ends are nearer.
        """
        return _best(*self, starts, lengths, limit)


@njit(**KERNEL)
def rank(points: np.ndarray, arc: Span) -> tuple[int, float]:
    """What arcs of a chain are ordered by: the length, then the squared gap between the ends."""
    start, length = arc
    gap = minus(at(points, start), at(points, (start + length - 1) % len(points)))
    return length, dot(gap, gap)


@njit(**KERNEL)
def _best(
    points: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    views: np.ndarray,
    ring: bool,
    crossings: int,
    determinant: int,
    starts: np.ndarray,
    lengths: np.ndarray,
    best: Span,
) -> tuple[int, Span]:
    chain, beads, chosen = (points, columns, rows, views), len(points) // 2, -1
    # Typed as variables, or numba would compile the search a second time for these constants.
    unknot = np.intp(0), np.intp(1)
    rest = np.empty(1, np.intp)
    for row in range(len(starts)):
        start = starts[row]
        longest = best[1] if ring else min(best[1], beads - start)
        length = _exposed(points, columns, start, longest)
        while True:
            first = last = 0
            for each in lengths[row]:
                first, last = first + (each <= length), last + (each <= longest)
            length = _first_passing(*chain, crossings, determinant, start, lengths[row, first:last])
            if not length or rank(points, (start, length)) >= rank(points, best):
                break
            rest[0] = beads - length + 2  # it shares both its end beads with the arc
            if not ring or _first_passing(*chain, *unknot, (start + length - 1) % beads, rest):
                chosen, best = row, (start, length)
                break
    return chosen, best


@njit(**KERNEL)
def _exposed(points: np.ndarray, columns: np.ndarray, start: int, longest: int) -> int:
    """A length up to which every arc from `start` is certainly unknotted.

    While the first bead stays on the hull and each new bond leads out of it, the closure runs
    outside the hull, and growing the arc only slides a piece of that closure.
    """
    first = at(points, start)
    behind, ahead = minus(first, at(points, start + 1)), minus(at(points, start + 1), first)
    for end in range(start + 1, start + longest - 1):
        last, new = at(points, end), at(points, end + 1)
        ahead = _outward(columns, start, end, last, minus(new, last), ahead)
        if not dot(behind, minus(first, new)) > _CLEAR:
            behind = _outward(columns, start + 1, end + 1, first, minus(first, new), behind)
        if np.isnan(ahead[0] + behind[0]):
            return end - start + 1
    return max(longest, 2)


@njit(**KERNEL)
def _outward(
    columns: np.ndarray, start: int, stop: int, end: Vector, lead: Vector, way: Vector
) -> Vector:
    """A direction in which `lead` rises and `end` is above these beads, or not a number.

    The guess `way` is reflected in each condition that it breaks (Motzkin and Schoenberg, 1954).
    """
    for _ in range(_TURNS):
        rise, level, above = lead, dot(way, end) - _CLEAR, -1
        if dot(way, lead) > _CLEAR:
            for j in range(start, stop):
                above = max(above, j if dot(way, column(columns, j)) >= level else -1)
            if above < 0:
                return way
            rise = minus(end, column(columns, above))
        way = along(way, -2 * dot(way, rise) / dot(rise, rise), rise)
    return np.nan, np.nan, np.nan


@njit(**KERNEL)
def _first_passing(
    points: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    views: np.ndarray,
    crossings: int,
    determinant: int,
    start: int,
    lengths: np.ndarray,
) -> int:
    """The first of these rising lengths at which the arc from `start` passes, or 0."""
    if not len(lengths):
        return 0
    beads = len(points) // 2
    shifted, seen = rows.copy(), np.empty((len(rows) + 4 * lengths[-1] + 2, 3))
    for row in range(len(rows)):
        for k in range(2):
            shifted[row, k] += (beads if rows[row, k] < start else 0) - start
    projected = not len(rows) or not np.isnan(rows[0, 2])
    ring, stops = np.empty((lengths[-1] + closure.POINTS, 3)), np.empty(1, np.intp)
    around, grown = hull.begin(at(points, start), lengths[-1]), 0
    for length in lengths:
        for i in range(grown, length):
            for k in range(3):
                ring[i, k] = points[start + i, k]
        hull.add(around, ring[grown:length])
        grown = length
        path = closure.least_interfering(around, at(ring, 0), at(ring, length - 1), 0)
        for i in range(closure.POINTS):
            for k in range(3):
                ring[length + i, k] = path[i][k]

        size = length + closure.POINTS
        count = _project(ring[:size], columns, start, shifted, seen) if projected else -1
        if 0 <= count < crossings:
            continue
        stops[0] = size
        code = gauss.simplified(gauss.encode(seen[: max(count, 0)], stops))
        if count < 0 or len(code) > _LONG_CODE:
            successor = np.arange(1, size + 1)
            successor[-1] = 0
            code = gauss.sketch(ring[:size], successor, views)[0]
        if not 0 < len(code) <= 2 * SIMPLIFIED_CROSSINGS:  # too much for the sieve to judge
            return length
        if len(code) > 2 * crossings and gauss.determinant(code) == determinant:
            return length
    return 0


@njit(**KERNEL)
def _project(
    ring: np.ndarray, columns: np.ndarray, start: int, rows: np.ndarray, seen: np.ndarray
) -> int:
    """Put a closed arc's crossings in `seen` and count them, or return -1 if one is in doubt."""
    last, count = len(ring) - closure.POINTS - 1, 0
    for row in range(len(rows)):
        for k in range(3):
            seen[count, k] = rows[row, k]
        count += max(rows[row, 0], rows[row, 1]) < last
    x, y = columns[0, start:], columns[1, start:]
    for i in range(last, len(ring)):
        after = (i + 1) % len(ring)
        a, b = at(ring, i), at(ring, after)
        u = minus(b, a)
        beside = cross(a, u)[2] ** 2 > 1.01 * (u[0] ** 2 + u[1] ** 2)  # it misses the unit disc
        for first in range(last if beside else 0 if after else 1, i - 1, hull.BLOCK):
            # A bit for each bond that lies clearly to one side of ab, or has ab to one side.
            apart = 0
            for k in range(hull.BLOCK):
                c, d = np.uintp(first + k), np.uintp(first + k + 1)
                cx, cy, dx, dy = x[c] - a[0], y[c] - a[1], x[d] - a[0], y[d] - a[1]
                at_c, at_d, at_a = u[0] * cy - u[1] * cx, u[0] * dy - u[1] * dx, cx * dy - cy * dx
                apart |= (max(at_c * at_d, at_a * (at_a + at_c - at_d)) > _CLEAR) << k
            apart &= (1 << max(0, min(hull.BLOCK, last - first))) - 1  # the closure's are not known
            open_ = ~apart & (1 << min(hull.BLOCK, i - 1 - first)) - 1
            while open_:
                j, open_ = first + trailing_zeros(open_), open_ & (open_ - 1)
                found = polygon.crossing(a, b, at(ring, j), at(ring, j + 1))
                if found[0] != 0:
                    if np.isnan(found[0]):
                        return -1
                    polygon.record(seen, count, i, j, found)
                    count += 1
    return count
