"""Bringing the many Gauss codes of one knot to a few, so that a name found once serves again."""

import numpy as np
from numba import njit

from linkml_utils.topology.gauss import END, OVER, POSITIVE, simplified
from linkml_utils.topology.segments import KERNEL

_PATIENCE = 24  # slides in a row that remove no crossing
_MIX = 0x5851F42D4C957F2D  # the odd multiplier of a rolling hash


@njit(**KERNEL)
def compact(code: np.ndarray) -> np.ndarray:
    """A code of the same link, with as few crossings as a short search finds.

    Components keep their order and direction. Of the shortest diagrams met, and the places to begin
    reading each, the choice falls on the least of a hash that ignores how crossings are numbered.
    """
    best, least = _turned(simplified(code))
    code, idle, last = best.copy(), 0, -1
    while idle < _PATIENCE:
        last = _slide(code, last)
        if last < 0:
            break
        code, idle = simplified(code), idle + 1
        turned, value = _turned(code)
        if len(code) < len(best):
            best, least, code, idle, last = turned, value, turned.copy(), 0, -1
        elif value < least:
            best, least = turned, value
    return simplified(best)


@njit(**KERNEL)
def _links(code: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place after and before each place along its component, and the place of each visit."""
    beside, where = np.empty((len(code), 2), np.intp), np.empty(2 * len(code), np.intp)
    first = 0
    for i in range(len(code)):
        if code[i] != END:
            beside[i, 0], beside[i, 1], where[code[i]] = i + 1, i - 1, i
        else:
            if i > first:
                beside[i - 1, 0], beside[first, 1] = first, i - 1
            first = i + 1
    return beside, where


@njit(**KERNEL)
def _slide(code: np.ndarray, last: int) -> int:
    """Make, in place, the next third Reidemeister move after the one at `last`; -1 if none.

    The strand on top runs from crossing a to b, and the two below it meet at c. The three edges
    border a face if the walk round them turns the same way at each corner.
    """
    beside, where = _links(code)
    for step in range(1, len(code) + (last < 0)):
        i = last + step - (len(code) if last + step >= len(code) else 0)
        if code[i] == END or not code[i] & code[beside[i, 0]] & OVER:
            continue
        a, b = code[i], code[beside[i, 0]]
        p, q = where[a ^ OVER], where[b ^ OVER]
        for back_p in range(2):
            turn = bool(a & POSITIVE) ^ back_p
            back_q = bool(b & POSITIVE) ^ turn
            r, s = beside[p, back_p], beside[q, back_q]
            c = code[s]
            third = c >> 2 != a >> 2 and c >> 2 != b >> 2 and a != b and code[r] == c ^ OVER
            if third and bool(c & POSITIVE) ^ (c & OVER) ^ back_p ^ back_q == turn:
                for one, other in ((i, beside[i, 0]), (p, r), (q, s)):
                    code[one], code[other] = code[other], code[one]
                return i
    return -1


@njit(**KERNEL)
def _turned(code: np.ndarray) -> tuple[np.ndarray, int]:
    """The code with each component begun where its hash is least, and the sum of those hashes."""
    where, turned = _links(code)[1], code.copy()
    marks, first, total = np.empty(len(code), np.int64), 0, 0
    for stop in range(len(code)):
        if code[stop] != END:
            continue
        size, value, power = stop - first, 0, 1
        for i in range(first, stop):
            twin = where[code[i] ^ OVER]
            # Its place if it is on an earlier component, and how far ahead if on this one.
            ahead = twin - i + (size if twin < i else 0)
            marks[i] = 4 * (~twin if twin < first else ahead if twin < stop else 0) + (code[i] & 3)
            value, power = (value + marks[i]) * _MIX, power * _MIX
        least, begin = value, first
        for i in range(first, stop - 1):
            value = (value + marks[i] * (1 - power)) * _MIX
            if value < least:
                least, begin = value, i + 1
        for i in range(first, stop):
            turned[i] = code[begin]
            where[turned[i]], begin = i, begin + 1 if begin + 1 < stop else first
        first, total = stop + 1, total + least
    return turned, total
