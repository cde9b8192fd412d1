"""A compiled reader for the plain numbers that fill long trajectories. numpy reads all others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

_POWERS = np.array([float(10**k) for k in range(23)])  # all that a float64 holds exactly
_SPACE, _TAB, _LINE_END, _PLUS, _MINUS, _POINT, _ZERO, _E, _QUOTE, _HASH = b' \t\n+-.0e"#'
# Nothing is allocated, and counting references to the text would take longer than reading it.
_KERNEL: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}


def plain_numbers(rows: Sequence[str], width: int, columns: Sequence[int]) -> np.ndarray | None:
    """Some columns of rows of `width` fields parted by spaces, or None if anything is unusual."""
    text = ("" if rows[0].endswith("\n") else "\n").join(rows)
    if not text.isascii():
        return None
    wanted, places = np.unique(columns, return_inverse=True)
    slots, values = np.full(width, -1), np.empty((len(rows), len(wanted)))
    slots[wanted] = range(len(wanted))
    data = (text if text.endswith("\n") else text + "\n").encode()
    return values[:, places] if _fill(np.frombuffer(data, np.uint8), slots, values) else None


@njit(**_KERNEL)
def _fill(data: np.ndarray, slots: np.ndarray, values: np.ndarray) -> bool:
    """`data` ends in a line end, at which every inner loop stops."""
    at = 0
    for row in range(len(values)):
        if at == len(data):
            return False
        for slot in slots:
            at = _past_spaces(data, at)
            begin = at
            if slot >= 0:
                value, at = _number(data, at)
                if np.isnan(value) or data[at] > _SPACE:
                    return False
                values[row, slot] = value
            while data[at] > _SPACE and data[at] != _QUOTE and data[at] != _HASH:
                at += 1
            if at == begin:
                return False
        at = _past_spaces(data, at) + 1
        if data[at - 1] != _LINE_END:
            return False
    return at == len(data)


@njit(**_KERNEL)
def _past_spaces(data: np.ndarray, at: int) -> int:
    while data[np.uintp(at)] == _SPACE or data[np.uintp(at)] == _TAB:
        at += 1
    return at


@njit(**_KERNEL)
def _digits(data: np.ndarray, at: int, value: int) -> tuple[int, int]:
    while _ZERO <= data[np.uintp(at)] <= _ZERO + 9:
        value, at = 10 * value + (data[np.uintp(at)] - _ZERO), at + 1
    return value, at


@njit(**_KERNEL)
def _sign(data: np.ndarray, at: int) -> tuple[int, int]:
    minus = data[np.uintp(at)] == _MINUS
    return 1 - 2 * minus, at + (minus | (data[np.uintp(at)] == _PLUS))


@njit(**_KERNEL)
def _number(data: np.ndarray, at: int) -> tuple[float, int]:
    """The number that begins here, or NaN, and where it ends.

    Digits up to 2**53 and a power of ten up to 22 are both exact, so their product or quotient is
    correctly rounded (Clinger, 1990).
    """
    sign, begin = _sign(data, at)
    mantissa, point = _digits(data, begin, 0)
    fraction = point + (data[np.uintp(point)] == _POINT)
    mantissa, at = _digits(data, fraction, mantissa)
    power, digits = fraction - at, point - begin + at - fraction
    if data[np.uintp(at)] | 32 == _E:  # in either case
        way, begin = _sign(data, at + 1)
        exponent, at = _digits(data, begin, 0)
        power += way * exponent if 0 < at - begin < 4 else 1000
    if not (0 < digits <= 18 and mantissa < 2**53 and abs(power) < len(_POWERS)):
        return np.nan, at
    return sign * (mantissa / _POWERS[-power] if power < 0 else mantissa * _POWERS[power]), at
