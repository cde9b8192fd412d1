"""A first look at rings: one projection of all their bonds, with no corner cut.

For a thermal knot that is several times quicker than `gauss.sketch`, and shows nearly as few
crossings. Frames that are crowded, or that leave anything in doubt, are left to the sketch.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from linkml_utils.topology import gauss, moves, polygon
from linkml_utils.topology.closure import in_unit_ball
from linkml_utils.topology.segments import KERNEL, adjacent, at, closest, dot

MOST_BEADS = 20_000  # the search for crossings is quadratic, if at 64 pairs a word
_MOST_SEEN = 400  # crossings in the projection
_MOST_KEPT = 20  # and in its compact code
_CLEAR = 100 * polygon.TOUCH


@njit(**KERNEL)
def codes(xyz: np.ndarray, successor: np.ndarray, view: np.ndarray) -> np.ndarray:
    """A row for each frame: the length of its `moves.compact` code, or 0, and then the code."""
    stops, rows = gauss.stops(successor), np.empty((_MOST_SEEN, 3))
    found = np.zeros((len(xyz), 1 + 2 * _MOST_KEPT + len(stops)), np.int32)
    for frame in range(len(xyz)):
        points = in_unit_ball(xyz[frame])
        for i in range(len(points)):
            point = at(points, i)
            for k in range(3):
                points[i, k] = dot(at(view, k), point)
        count = _crossings(points, successor, rows)
        if count >= 0:
            code = moves.compact(gauss.encode(rows[:count], stops))
            if len(code) < found.shape[1]:
                found[frame, 0] = len(code)
                for i in range(len(code)):
                    found[frame, i + 1] = code[i]
    return found


@njit(**KERNEL)
def _spans(points: np.ndarray, successor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bond's last slab along x, y, -x and -y, and the set of bonds begun by each slab.

    Those sets have a bit for each bond. Two bonds' boxes overlap if, in all four directions, one
    has begun by the slab in which the other ends.
    """
    count, slabs = len(points), int(6 * np.sqrt(len(points)))
    last = np.empty((count, 4), np.uint32)
    begun = np.zeros((4 * slabs + 4, -(-count // 64)), np.int64)
    for i in range(count):
        for k in range(2):
            a, b = points[i, k], points[successor[i], k]
            low = int((min(a, b) - _CLEAR + 1.001) * 0.499 * slabs)
            high = int((max(a, b) + _CLEAR + 1.001) * 0.499 * slabs)
            last[i, k], last[i, k + 2] = 4 * high + k, 4 * (slabs - low) + k + 2
            for row in (4 * low + k, 4 * (slabs - high) + k + 2):
                begun[np.uintp(row), np.uintp(i >> 6)] |= 1 << (i & 63)
    words, back = begun.ravel(), np.uintp(4 * begun.shape[1])
    for word in range(back, np.uintp(len(words))):
        words[word] |= words[word - back]
    return last, begun


@njit(**KERNEL)
def _crossings(points: np.ndarray, successor: np.ndarray, rows: np.ndarray) -> int:
    """Fill `rows` as `polygon.crossings` does and count them, or return -1 to give up."""
    last, begun = _spans(points, successor)
    count = 0
    for i in range(len(points)):
        a, b = at(points, i), at(points, successor[i])
        first = max(successor[i], i) + 1
        for word in range(first >> 6, begun.shape[1]):
            near = begun[last[i, 0], word] & begun[last[i, 1], word]
            near &= begun[last[i, 2], word] & begun[last[i, 3], word]
            near &= -1 << max(first - 64 * word, 0)
            while near:
                j, near = 64 * word + trailing_zeros(near), near & (near - 1)
                if adjacent(successor, i, j):
                    continue
                c, d = at(points, j), at(points, successor[j])
                apart = max(min(a[2], b[2]) - max(c[2], d[2]), min(c[2], d[2]) - max(a[2], b[2]))
                if apart <= _CLEAR:
                    gap = closest(a, b, c, d)[2]
                    if not dot(gap, gap) > _CLEAR**2:
                        return -1
                seen = polygon.crossing(a, b, c, d)
                if seen[0] != 0:
                    if np.isnan(seen[0]) or count == len(rows):
                        return -1
                    polygon.record(rows, count, i, j, seen)
                    count += 1
    return count
