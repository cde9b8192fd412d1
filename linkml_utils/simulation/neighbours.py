"""Lists of the pairs of beads that are near each other in any of the 16 runs.

A list is an array with a row (i, j) for each pair, in rising order, and a count of the rows in use.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from linkml_utils.simulation.lanes import LANES, any_below, dot, get, greater, put, sqrt
from linkml_utils.topology.segments import KERNEL

_GROUP = 8  # consecutive beads in one bounding sphere
_BLOCK = 16  # consecutive groups in a larger one, which keeps the search of a long chain linear


@njit(**KERNEL)
def _spheres(x: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The centre and radius of a sphere round each run of `size` beads."""
    count = -(-len(x) // size)
    centre, radius = np.empty((count, 3, LANES), np.float32), np.empty((count, LANES), np.float32)
    for k in range(count):
        first, last = k * size, min((k + 1) * size, len(x)) - 1
        middle = (get(x, first) + get(x, last)) * 0.5
        furthest = dot(middle, middle) * 0
        for i in range(first, last + 1):
            furthest = greater(dot(get(x, i) - middle, get(x, i) - middle), furthest)
        put(centre, k, middle)
        put(radius, k, sqrt(furthest))
    return centre, radius


@njit(**KERNEL)
def _within(a: Any, b: Any, reach: Any) -> bool:
    return any_below(dot(a - b, a - b), reach * reach)


@njit(**KERNEL)
def search(
    x: np.ndarray, successor: np.ndarray, reach: float, pairs: np.ndarray
) -> tuple[np.ndarray, int]:
    """The unbonded pairs within `reach`. The array `pairs` is reused, or replaced if too small."""
    centre, radius = _spheres(x, _GROUP)
    block_centre, block_radius = _spheres(x, _GROUP * _BLOCK)
    beads, groups, count = len(x), len(centre), 0
    near = np.empty(groups + 1, np.intp)
    for own in range(groups):
        here, extent, found = get(centre, own), get(radius, own) + reach, 0
        for block in range(own // _BLOCK, len(block_centre)):
            if _within(get(block_centre, block), here, get(block_radius, block) + extent):
                for group in range(max(own, block * _BLOCK), min((block + 1) * _BLOCK, groups)):
                    near[found] = group  # always written, and kept by the count: no branch
                    found += _within(get(centre, group), here, get(radius, group) + extent)
        while count + found * _GROUP**2 >= len(pairs):
            pairs = np.concatenate((pairs, pairs))
        tried, rest = 0, pairs[count:]
        for i in range(own * _GROUP, min((own + 1) * _GROUP, beads)):
            free = i + 1 + (successor[i] == i + 1)
            for k in range(found):
                for j in range(max(near[k] * _GROUP, free), min((near[k] + 1) * _GROUP, beads)):
                    row = np.uintp(tried)  # unsigned: no test for a negative index
                    rest[row, 0], rest[row, 1] = i, j
                    tried += successor[np.uintp(j)] != i
        count += narrow(x, rest, tried, reach, rest)
    return pairs, count


@njit(**KERNEL)
def narrow(x: np.ndarray, pairs: np.ndarray, count: int, reach: float, fewer: np.ndarray) -> int:
    """Copy the listed pairs that are within `reach` into `fewer`, and count them."""
    found = 0
    for first in range(0, count, 64):
        # The tests fill a word first: a store that waited for each would hold up the next.
        some, passed = pairs[first : min(first + 64, count)], 0
        for k in range(len(some)):
            passed |= _within(get(x, some[k, 0]), get(x, some[k, 1]), reach) << k
        while passed:
            source, row = np.uintp(trailing_zeros(passed)), np.uintp(found)
            fewer[row, 0], fewer[row, 1] = some[source, 0], some[source, 1]
            found, passed = found + 1, passed & (passed - 1)
    return found


@njit(**KERNEL)
def strayed(x: np.ndarray, earlier: np.ndarray, distance: float) -> bool:
    """Whether any bead is more than `distance` from its earlier place."""
    furthest = dot(get(x, 0), get(x, 0)) * 0
    for i in range(len(x)):
        furthest = greater(dot(get(x, i) - get(earlier, i), get(x, i) - get(earlier, i)), furthest)
    return any_below(distance**2, furthest)
