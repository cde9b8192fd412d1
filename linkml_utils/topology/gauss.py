"""Compiled Gauss codes, which settle most frames before Regina is needed.

A code lists each component's visits to crossings and then `END`. A visit is four times the
crossing's number, plus `OVER` on the upper strand, plus `POSITIVE` at a right-handed crossing.
"""

import numpy as np
from numba import njit

from linkml_utils.topology import polygon
from linkml_utils.topology.segments import KERNEL

END, OVER, POSITIVE = -1, 1, 2
MAX_CROSSINGS = 200_000  # a view that shows more, even of the reduced polygon, is given up
_PRIME = 2**31 - 1


@njit(**KERNEL)
def stops(successor: np.ndarray) -> np.ndarray:
    """One more than the last point of each ring."""
    found, count = np.empty(len(successor), np.intp), 0
    for i in range(len(successor)):
        found[count] = i + 1
        count += successor[i] < i
    return found[:count]


@njit(**KERNEL)
def _order(values: np.ndarray, top: float) -> np.ndarray:
    """`np.argsort` of values from 0 to `top`; for a few, buckets and insertion are quicker."""
    count = len(values)
    if count > 200:
        return np.argsort(values)
    work, scale = np.zeros(2 * count + 2, np.intp), count / top
    order, begins = work[:count], work[count:]
    for value in values:
        begins[np.uintp(int(value * scale) + 1)] += 1
    for bucket in range(count):
        begins[bucket + 1] += begins[bucket]
    for i in range(count):
        own = np.uintp(values[i] * scale)
        order[np.uintp(begins[own])] = i
        begins[own] += 1
    for i in range(1, count):
        j, moved = i, order[i]
        while j and values[np.uintp(order[j - 1])] > values[np.uintp(moved)]:
            order[j], j = order[j - 1], j - 1
        order[j] = moved
    return order


@njit(**KERNEL)
def encode(rows: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The code of the rows of `polygon.crossings`."""
    places = np.empty(2 * len(rows))
    for c in range(len(rows)):
        places[2 * c + OVER], places[2 * c] = rows[c, 0], rows[c, 1]
    order = _order(places, stops[-1])
    code, done = np.empty(len(places) + len(stops), np.int32), 0
    for ring in range(len(stops)):
        while done < len(places) and places[order[done]] < stops[ring]:
            c, level = order[done] >> 1, order[done] & OVER
            code[done + ring] = 4 * c + level + POSITIVE * (rows[c, 2] > 0)
            done += 1
        code[done + ring] = END
    return code


@njit(**KERNEL)
def simplified(code: np.ndarray) -> np.ndarray:
    """The code without curls or bigons (Reidemeister I and II), numbered in order of meeting."""
    work = np.empty((4, 2 * len(code)), np.int32)
    after, before, where, number = work[0], work[1], work[2], work[3]
    unnumbered, gone, first = -1, -2, 0
    for i in range(len(code)):
        if code[i] != END:
            after[i], before[i], where[code[i]], number[code[i] >> 2] = i + 1, i - 1, i, unnumbered
        else:
            if i > first:
                after[i - 1], before[first] = first, i - 1
            first = i + 1

    left, previous = len(code), 0
    while left != previous:
        previous = left
        for i in range(len(code)):
            if code[i] == END or number[code[i] >> 2] == gone:
                continue
            a, b = code[i], code[after[i]]
            p, q = where[a ^ OVER], where[b ^ OVER]
            curl = a >> 2 == b >> 2
            if curl or ((a ^ b) & 3 == POSITIVE and (after[p] == q or after[q] == p)):
                for visit in (a, b):
                    if number[visit >> 2] != gone:
                        number[visit >> 2], left = gone, left - 2
                        for j in (where[visit], where[visit ^ OVER]):
                            after[before[j]], before[after[j]] = after[j], before[j]

    fewer, done, met = np.empty(left, np.int32), 0, 0
    for visit in code:
        if visit != END:
            if number[visit >> 2] == gone:
                continue
            if number[visit >> 2] == unnumbered:
                number[visit >> 2], met = met, met + 1
        fewer[done] = END if visit == END else 4 * number[visit >> 2] + (visit & 3)
        done += 1
    return fewer


@njit(**KERNEL)
def shortest(points: np.ndarray, successor: np.ndarray, views: np.ndarray) -> np.ndarray:
    """The shortest simplified code among these views. It is empty if none could be drawn."""
    best, ends = np.empty(0, np.int32), stops(successor)
    for view in range(len(views)):
        rows = polygon.crossings(points, successor, views[view], MAX_CROSSINGS)
        if not len(rows) or not np.isnan(rows[0, 2]):
            code = simplified(encode(rows, ends))
            if not len(best) or len(code) < len(best):
                best = code
            if len(best) <= len(ends) + 8:  # so few crossings cannot usefully be fewer
                break
    return best


@njit(**KERNEL)
def sketch(
    xyz: np.ndarray, successor: np.ndarray, views: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, int]:
    """One frame's `shortest` code and reduced polygon, or else the two bonds that touch."""
    points, successor, first, second = polygon.tidy(xyz, successor)
    if first >= 0:
        return np.empty(0, np.int32), points, successor, first, second
    points, successor = polygon.reduce(points, successor, np.inf)
    return shortest(points, successor, views), points, successor, first, second


@njit(**KERNEL)
def sketches(xyz: np.ndarray, successor: np.ndarray, views: np.ndarray) -> list:
    """The `sketch` of each frame, in one call so that other threads can run meanwhile."""
    return [sketch(xyz[frame], successor, views) for frame in range(len(xyz))]


@njit(**KERNEL)
def determinant(code: np.ndarray) -> int:
    """A knot's |Δ(−1)|, exactly, but modulo a large prime and up to sign."""
    count = len(code) // 2
    matrix, arc = np.zeros((count, count), np.int64), 0
    for visit in code[:-1]:
        if visit & OVER:
            matrix[visit >> 2, arc] += 2
        else:
            matrix[visit >> 2, arc] -= 1
            arc = (arc + 1) % count
            matrix[visit >> 2, arc] -= 1

    # Rows are scaled instead of divided, and the scale is taken out once at the end.
    value, scale = 1, 1
    for k in range(count - 1):
        for row in range(k + 1, count - 1):
            pivot, lead = matrix[k, k], matrix[row, k]
            if lead and not pivot:
                for j in range(k, count - 1):
                    matrix[k, j], matrix[row, j] = matrix[row, j], matrix[k, j]
            elif lead:
                scale = scale * pivot % _PRIME
                for j in range(k, count - 1):
                    matrix[row, j] = (matrix[row, j] * pivot - matrix[k, j] * lead) % _PRIME
        value = value * matrix[k, k] % _PRIME
    for bit in range(31):  # Fermat's little theorem
        if (_PRIME - 2) >> bit & 1:
            value = value * scale % _PRIME
        scale = scale * scale % _PRIME
    return min(value, _PRIME - value)
