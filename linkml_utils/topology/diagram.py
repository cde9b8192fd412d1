"""Link diagrams as Gauss codes: made from polygons, simplified, and cut into summands."""

import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linkml_utils.conformations import Curves, as_conformations
from linkml_utils.topology import gauss
from linkml_utils.topology.polygon import crossings

Edge = tuple[int, int]  # (component, position in its code) of the visit that the edge leaves


def _views(count: int) -> np.ndarray:
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(count, 3, 3))).Q
    return axes * np.linalg.det(axes)[:, None, None]  # rotations only: a reflection would mirror


VIEWS = _views(64)


@dataclass(frozen=True)
class Diagram:
    """A projection of a link that remembers which strand passes over.

    Attributes:
        signs: +1 or -1 for each crossing; crossing c (counted from 1) has signs[c - 1].
        codes: For each component, the crossings met along it: c going over, -c going under.
    """

    signs: tuple[int, ...]
    codes: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.signs)

    @classmethod
    def from_code(cls, code: np.ndarray) -> "Diagram":
        """From the packed form of the module `gauss`."""
        signs: dict[int, int] = {}
        codes: list[list[int]] = [[]]
        for visit in code.tolist():
            if visit == gauss.END:
                codes.append([])
            else:
                signs[visit >> 2] = 1 if visit & gauss.POSITIVE else -1
                codes[-1].append(((visit >> 2) + 1) * (1 if visit & gauss.OVER else -1))
        return cls(tuple(signs[c] for c in range(len(signs))), tuple(map(tuple, codes[:-1])))

    @classmethod
    def from_regina(cls, link: Any) -> "Diagram":
        codes = []
        for first in link.components():
            code: list[int] = []
            strand = first
            while strand and not (code and strand == first):
                code.append((strand.crossing().index() + 1) * (1 if strand.strand() else -1))
                strand = strand.next()
            codes.append(tuple(code))
        return cls(tuple(crossing.sign() for crossing in link.crossings()), tuple(codes))

    def to_regina(self) -> Any:
        """The same diagram as a `regina.Link`, which computes polynomials."""
        import regina

        return regina.Link.fromData(list(self.signs), [list(code) for code in self.codes])

    @property
    def linking_numbers(self) -> tuple[int, ...]:
        """Half the signed crossings between components (0, 1), (0, 2), ..., (1, 2), ..."""
        count = len(self.codes)
        if count == 1:
            return ()
        owner = {visit: k for k, code in enumerate(self.codes) for visit in code}
        over = [[0] * count for _ in range(count)]
        for crossing, sign in enumerate(self.signs, 1):
            over[owner[crossing]][owner[-crossing]] += sign
        return tuple(over[i][j] for i in range(count) for j in range(i + 1, count))

    @cached_property
    def _corners(self) -> list[list[tuple[Edge, bool]]]:
        """Each crossing's edges, anticlockwise from the one entering below; True if outgoing."""
        corners: list[list[Any]] = [[None] * 4 for _ in self.signs]
        for k, code in enumerate(self.codes):
            for position, visit in enumerate(code):
                slot = 0 if visit < 0 else 3 if self.signs[visit - 1] > 0 else 1
                corners[abs(visit) - 1][slot] = (k, (position - 1) % len(code)), False
                corners[abs(visit) - 1][slot ^ 2] = (k, position), True
        return corners

    @property
    def pd_code(self) -> list[list[int]]:
        """The planar diagram code. It cannot show a component that has no crossings."""
        first = np.cumsum([1, *map(len, self.codes)]).tolist()
        return [[first[k] + at for (k, at), _ in corner] for corner in self._corners]

    @cached_property
    def _sides(self) -> dict[Edge, tuple[int, int]]:
        """The numbers of the faces on each edge's left and right."""
        # Arriving at a crossing with a face on the left, one leaves by the next edge clockwise.
        onward = {
            (edge, not outgoing): corner[slot - 1]
            for corner in self._corners
            for slot, (edge, outgoing) in enumerate(corner)
        }
        face: dict[tuple[Edge, bool], int] = {}
        for number, walk in enumerate(onward):
            while walk not in face:
                face[walk], walk = number, onward[walk]
        return {edge: (face[edge, True], face[edge, False]) for edge, forward in face if forward}

    def _renumbered(self, codes: Any, signs: Any) -> "Diagram":
        """The diagram of these codes, whose crossings are some of those in `signs`."""
        used = sorted(visit for code in codes for visit in code if visit > 0)
        new = {side * old: side * c for c, old in enumerate(used, 1) for side in (1, -1)}
        return Diagram(
            tuple(signs[old - 1] for old in used),
            tuple(tuple(new[visit] for visit in code) for code in codes),
        )

    def pieces(self) -> list[tuple["Diagram", list[int]]]:
        """The parts that do not cross each other, each with the numbers of its components."""
        groups = connected([{abs(visit) for visit in code} for code in self.codes])
        return [(self._renumbered([self.codes[k] for k in g], self.signs), g) for g in groups]

    def cut(self) -> tuple["Diagram", int] | None:
        """Undo one connected sum of a diagram in one piece, if a circle meets it only twice.

        Returns the diagram, now in two pieces, and the component whose other half is added last.
        """
        seen: dict[frozenset[int], Edge] = {}
        for edge, faces in self._sides.items():
            if (other := seen.setdefault(frozenset(faces), edge)) != edge:
                k, code = edge[0], self.codes[edge[0]]
                a, b = sorted((edge[1] + 1, other[1] + 1))
                codes = (*self.codes[:k], code[:a] + code[b:], *self.codes[k + 1 :], code[a:b])
                return Diagram(self.signs, codes), k
        return None

    def _passes(self) -> Iterator[tuple[int, int, int]]:
        """Each longest stretch of two or more visits on one level: component, start, length."""
        for k, code in enumerate(self.codes):
            starts = [at for at in range(len(code)) if code[at] * code[at - 1] < 0]
            if code and not starts:
                yield k, 0, len(code)
            for start, following in zip(starts, starts[1:] + starts[:1], strict=True):
                if (length := (following - start) % len(code)) > 1:
                    yield k, start, length

    def rerouted(self, rng: random.Random) -> "Diagram":
        """Lift one strand that only passes over (or only under) and lay it on a shortest route.

        The first strand that loses crossings by this is moved, or else a random one. The diagram
        must be in one piece.
        """
        doors: dict[int, list[tuple[Edge, int, int]]] = {}
        for edge, (left, right) in rng.sample(list(self._sides.items()), len(self._sides)):
            doors.setdefault(left, []).append((edge, right, 1))
            doors.setdefault(right, []).append((edge, left, -1))
        passes = list(self._passes())
        if not passes:
            return self
        rng.shuffle(passes)
        for k, start, length in passes:
            own = [(k, (start + step) % len(self.codes[k])) for step in range(-1, length)]
            route = _route(doors, self._sides[own[0]][0], self._sides[own[-1]][0], set(own))
            if len(route) < length:
                break

        level = 1 if self.codes[k][start] > 0 else -1
        lifted = {abs(self.codes[k][position]) for _, position in own[1:]}
        new = range(len(self) + 1, len(self) + len(route) + 1)
        added = {edge: [-level * c] for c, (edge, _) in zip(new, route, strict=True)}
        added[own[0]] = [level * c for c in new]
        codes = [
            [
                visit
                for position, old in enumerate(code)
                for visit in (old, *added.get((j, position), ()))
                if abs(visit) not in lifted
            ]
            for j, code in enumerate(self.codes)
        ]
        return self._renumbered(codes, self.signs + tuple(level * side for _, side in route))


def _route(
    doors: dict[int, list[tuple[Edge, int, int]]], start: int, goal: int, free: set[Edge]
) -> list[tuple[Edge, int]]:
    """The fewest edges, `free` ones aside, between two faces; +1 if crossed from left to right."""
    queue: deque[tuple[int, list[tuple[Edge, int]]]] = deque([(start, [])])
    seen = set()
    while True:
        face, route = queue.popleft()
        if face == goal:
            return route
        if face not in seen:
            seen.add(face)
            for edge, beyond, side in doors[face]:
                if edge in free:
                    queue.appendleft((beyond, route))
                elif beyond not in seen:
                    queue.append((beyond, [*route, (edge, side)]))


def shake(link: Any, rng: random.Random) -> None:
    """Make random Reidemeister moves on a `regina.Link`, uphill ones first, to leave a dead end."""

    def strand() -> tuple[Any, int]:
        return link.crossing(rng.randrange(link.size())).strand(rng.randrange(2)), rng.randrange(2)

    goal = link.size() + 4
    while link.size() < goal:
        link.r2(*strand(), *strand())  # refused unless the two edges border one face
    for _ in range(5 * goal):
        link.r3(*strand())


def connected(sets: list[set[int]]) -> list[list[int]]:
    """The indices of the sets, grouped by overlap, direct or through others."""
    groups: list[tuple[set[int], list[int]]] = []
    for index, members in enumerate(sets):
        joined = [group for group in groups if group[0] & members]
        groups = [group for group in groups if not group[0] & members]
        indices = sorted([index, *(i for _, group in joined for i in group)])
        groups.append((members.union(*(group[0] for group in joined)), indices))
    return [indices for _, indices in groups]


def project(curves: Curves, *, closed: bool | None = None) -> list[Diagram]:
    """Each frame's diagram as seen from +z, with nothing simplified."""
    curves = as_conformations(curves, closed)
    if not all(curves.rings):
        raise ValueError("only rings have a diagram, and these conformations hold an open chain")
    diagrams = []
    for frame, xyz in enumerate(curves.xyz.astype(float)):
        points = (xyz - xyz[0]) / np.ptp(xyz, axis=0).max()
        rows = crossings(points, curves.successor, np.eye(3), 1_000_000)
        if np.isnan(rows).any():
            raise ValueError(f"a bead of frame {frame} lies right above a bond: rotate it a little")
        diagrams.append(Diagram.from_code(gauss.encode(rows, gauss.stops(curves.successor))))
    return diagrams
