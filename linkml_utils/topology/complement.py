"""Proofs from the space around a link: that it is trivial, or equal to another, or its mirror.

An isomorphism between triangulations of the two complements that takes meridians to meridians
extends to the whole 3-sphere, so it is a proof, whatever floating-point steps led to it. Failing
to find one proves nothing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

_SMALLEST_VOLUME = 2.0  # the figure-eight knot's, 2.03, is the least of any link
_SMALL = 30  # tetrahedra; a larger complement's group can take very long to simplify


def triangulations(link: Any, count: int) -> Iterator[tuple[Any, np.ndarray]]:
    """Up to `count` canonical triangulations of a `regina.Link`'s complement, with its meridians.

    They differ only where the canonical cells are not tetrahedra and can be cut in several ways.
    A meridian is given by its turns about each tetrahedron's three pairs of opposite edges.
    """
    import regina

    space = regina.SnapPeaTriangulation(link)
    solved = space.Solution.Geometric, space.Solution.Nongeometric
    for _ in range(count):
        if space.solutionType() in solved and space.volume() > _SMALLEST_VOLUME:
            canonical = space.protoCanonise()
            if not canonical.isNull():
                rows, size = canonical.gluingEquations(), canonical.size()
                turns = [
                    [rows.entry(row, column).longValue() for column in range(3 * size)]
                    for row in range(size, rows.rows(), 2)
                ]
                yield canonical, np.reshape(turns, (-1, size, 3))
        space.randomise()


def handedness(first: tuple[Any, np.ndarray], second: tuple[Any, np.ndarray]) -> set[int]:
    """Holds +1 if two of `triangulations` prove the links equal, and -1 if they prove mirrors."""
    (source, ours), (target, theirs) = first, second
    signs = set()

    def check(match: Any) -> bool:
        moved = np.empty_like(ours)
        for tetrahedron in range(source.size()):
            corner = match.facetPerm(tetrahedron)
            pairs = [(corner[0] ^ corner[k]) - 1 for k in (1, 2, 3)]  # edges 01|23, 02|13, 03|12
            moved[:, match.simpImage(tetrahedron), pairs] = ours[:, tetrahedron]
        # This form is twice the number of times two curves on a cusp cross (Neumann and Zagier).
        if not np.cross(moved[:, None], theirs[None]).sum(axis=(2, 3)).any():
            signs.add(match.facetPerm(0).sign())
        return False

    source.findAllIsomorphisms(target, check)
    return signs


def is_unlink(link: Any) -> bool:
    """True if the complement's group is seen to be free, which only an unlink's is."""
    space = link.complement()
    return space.size() <= _SMALL and not space.group().countRelations()
