"""A compiled sieve that rules out arcs of a chain which cannot hold its knot.

The arcs from one bead share a growing hull, and all share one projection of the chain, to which
only the closure's crossings are added. An arc fails if it shows fewer crossings than the knot
needs, or has another determinant. Passing proves nothing.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.topology import closure, gauss, hull, polygon
from linkml_utils.topology.diagram import VIEWS
from linkml_utils.topology.naming import SIMPLIFIED_CROSSINGS
from linkml_utils.topology.segments import KERNEL, at

_LONG_CODE = 80  # visits; from here on, reducing the polygon costs less than the determinant
_MOST_ROWS = 2000


class Sieve(NamedTuple):
    """A chain turned to its view and written out twice, its crossings, and what its knot needs."""

    points: np.ndarray
    rows: np.ndarray
    views: np.ndarray
    crossings: int
    determinant: int

    @classmethod
    def of(cls, chain: Conformations, crossings: int) -> "Sieve":
        """For one frame of one chain, whose knot has at least so many crossings."""
        ring = chain if chain.closed else closure.close(chain)
        code = gauss.sketch(np.array(ring.xyz[0], float), ring.successor, VIEWS[:12])[0]
        points = closure.in_unit_ball(np.array(chain.xyz[0], float)) @ VIEWS[0].T
        rows = polygon.crossings(points, chain.successor, np.eye(3), _MOST_ROWS)
        return cls(np.tile(points, (2, 1)), rows, VIEWS[:2], crossings, gauss.determinant(code))

    def first_passing(self, start: int, lengths: np.ndarray) -> int:
        """The first of these rising lengths at which the arc from `start` passes, or 0."""
        return _first_passing(*self, start, lengths)


@njit(**KERNEL)
def _first_passing(
    points: np.ndarray,
    rows: np.ndarray,
    views: np.ndarray,
    crossings: int,
    determinant: int,
    start: int,
    lengths: np.ndarray,
) -> int:
    beads = len(points) // 2
    shifted, seen = rows.copy(), np.empty((len(rows) + 4 * lengths[-1] + 2, 3))
    for row in range(len(rows)):
        for k in range(2):
            shifted[row, k] += (beads if rows[row, k] < start else 0) - start
    projected = not len(rows) or not np.isnan(rows[0, 2])
    ring = np.empty((lengths[-1] + closure.POINTS, 3))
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
        count = _project(ring[:size], shifted, seen) if projected else -1
        if 0 <= count < crossings:
            continue
        code = gauss.simplified(gauss.encode(seen[: max(count, 0)], np.full(1, size, np.intp)))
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
def _project(ring: np.ndarray, rows: np.ndarray, seen: np.ndarray) -> int:
    """Put a closed arc's crossings in `seen` and count them, or return -1 if one is in doubt."""
    last, count = len(ring) - closure.POINTS - 1, 0
    for row in range(len(rows)):
        for k in range(3):
            seen[count, k] = rows[row, k]
        count += max(rows[row, 0], rows[row, 1]) < last
    for i in range(last, len(ring)):
        after = (i + 1) % len(ring)
        a, b = at(ring, i), at(ring, after)
        for j in range(0 if after else 1, i - 1):
            found = polygon.crossing(a, b, at(ring, j), at(ring, j + 1))
            if found[0] != 0:
                if np.isnan(found[0]):
                    return -1
                polygon.record(seen, count, i, j, found)
                count += 1
    return count
