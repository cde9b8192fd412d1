"""The HOMFLY-PT polynomial, kept as its value at one point modulo a prime.

Equal polynomials have equal values, which is all that the proofs need, and a connected sum's value
is the product of its summands'.
"""

import re
from functools import cache
from typing import Any

MODULUS = 2**48 - 59
_ALPHA, _Z = 0x9E3779B97F4A, 0xC2B2AE3D27D4  # arbitrary, but the table is written with them
_TERM = re.compile(r"(-?) ?(\d*) ?(x?)\^?(-?\d*) ?(y?)\^?(-?\d*)")


@cache
def _monomial(alpha: int, z: int) -> int:
    return pow(_ALPHA, alpha, MODULUS) * pow(_Z, z, MODULUS) % MODULUS


SPLIT = (_monomial(1, -1) - _monomial(-1, -1)) % MODULUS  # the factor that each split brings


def homfly(link: Any) -> int:
    """The value for a `regina.Link`."""
    import regina

    method = regina.Algorithm.Backtrack if link.size() < 14 else regina.Algorithm.Treewidth
    total = 0
    for term in str(link.homflyAZ(method)).replace(" - ", " + -").split(" + "):
        if not (parts := _TERM.fullmatch(term)):
            raise RuntimeError(f"Regina wrote the term {term!r} in an unexpected way")
        sign, factor, x, alpha, y, z = parts.groups()
        total += int(sign + (factor or "1")) * _monomial(int(alpha or len(x)), int(z or len(y)))
    return total % MODULUS
