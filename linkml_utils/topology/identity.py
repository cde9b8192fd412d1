"""The exact name of the knot or link in each frame."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from linkml_utils.batches import answers
from linkml_utils.conformations import Conformations, Curves, as_conformations, check_count
from linkml_utils.topology import closure, gauss, glance
from linkml_utils.topology.diagram import VIEWS, Diagram
from linkml_utils.topology.naming import name_diagram

MAX_COMPONENTS = 1000
TRIES = VIEWS[:12].reshape(3, 4, 3, 3)  # each try names the simplest of its four views
_BATCH_BEADS = 50_000
_REMEMBERED_VISITS = 100  # a longer code is unlikely to come again
_REMEMBERED_CODES = 50_000
_SMALL_VISITS = 16  # so few make few diagrams, which are quickly proved


@dataclass(frozen=True)
class Identity:
    """What one frame is.

    Attributes:
        name: The knot or link, with "m" for a mirror image; "unknown" unless it is proved.
        certain: Whether the name is proved. For an open chain, that speaks of the closed curve.
        candidates: The primes and sums that fit its polynomial: just the one if certain. If not,
            it may also be something beyond the table.
        crossings: The table's crossing number if certain, else the fewest of any diagram found,
            or None if none was drawn.
        linking_numbers: Signed, for the components (0, 1), (0, 2), ..., (1, 2), ...
        error: Why the frame has no topology at all, if so.
        closure: Whether an open chain was closed, by the minimally interfering closure.
        shares: If random closures were asked for, each name's share of them, the largest first.
        fingerprint: Its polynomial in short, which compares links beyond the table.
    """

    name: str = "unknown"
    certain: bool = False
    candidates: tuple[str, ...] = ()
    crossings: int | None = None
    linking_numbers: tuple[int, ...] = ()
    error: str | None = None
    closure: bool = False
    shares: dict[str, float] | None = field(default=None, hash=False)
    fingerprint: int | None = field(default=None, repr=False, compare=False)

    def matches(self, other: "Identity") -> bool:
        """Whether the linking numbers agree, and the names or, failing those, the polynomials."""
        if self.linking_numbers != other.linking_numbers:
            return False
        if self.certain and other.certain:
            return self.name == other.name
        return self.fingerprint is not None and self.fingerprint == other.fingerprint


# The proved glances of rings, and of closed open chains.
_SEEN: tuple[dict[bytes, Identity], ...] = ({}, {})


def identify(
    curves: Curves,
    *,
    closed: bool | None = None,
    closures: int = 0,
    seed: int = 0,
    cores: int | None = None,
    progress: bool = True,
) -> list[Identity]:
    """Name each frame: knots to 13 crossings, links to 10, and their sums and split unions.

    Args:
        closed: Whether a bare array holds rings or open chains.
        closures: For open chains, how many random closures to add, whose outcomes fill `.shares`.
            Each leads both ends far away in one random direction.
        seed: Fixes those directions, which are the same for every frame.
        cores: By default all, or the cluster's under `joblib.parallel_config("dask")`.
        progress: Whether long work shows a bar.
    """
    curves = as_conformations(curves, closed)
    if len(curves.sizes) > MAX_COMPONENTS:
        raise ValueError(
            f"a link may have {MAX_COMPONENTS:,} components, not {len(curves.sizes):,}: "
            "pick some with .select()"
        )
    check_count("closures", closures, least=0)
    if not closures or all(curves.rings):
        return answers(_identify, curves, _BATCH_BEADS, "identify", cores, progress)
    directions = np.random.default_rng(seed).normal(size=(closures, len(curves.sizes), 3))

    def with_shares(batch: Conformations) -> list[Identity]:
        return [
            replace(found, shares=_shares(frame, directions))
            for found, frame in zip(_identify(batch), batch, strict=True)
        ]

    return answers(with_shares, curves, _BATCH_BEADS // closures, "identify", cores, progress)


def _identify(curves: Conformations, directions: np.ndarray | None = None) -> list[Identity]:
    opened = not all(curves.rings)
    rings = closure.close(curves, directions) if opened else curves
    xyz, successor = np.array(rings.xyz, float), rings.successor
    found: list[Any] = [None] * len(xyz)
    # A triangle's sides are all adjacent, so a glance would not notice a flat one.
    if min(rings.sizes) > 3 and len(successor) <= glance.MOST_BEADS:
        seen = _SEEN[opened]
        for frame, row in enumerate(_glances(xyz, successor, VIEWS[:1])):
            found[frame] = seen.get(row) or _learn(row, xyz[frame : frame + 1], successor, opened)
    if left := [frame for frame, identity in enumerate(found) if identity is None]:
        beads = closure.origins(curves) if opened else None
        for frame, sketch in zip(left, gauss.sketches(xyz[left], successor, TRIES[0]), strict=True):
            found[frame] = _named(sketch, beads)
    return found


def _glances(xyz: np.ndarray, successor: np.ndarray, views: np.ndarray) -> list[bytes]:
    """The rows of `glance.codes`, view after view."""
    rows = np.concatenate([glance.codes(xyz, successor, view) for view in views])
    return rows.view(f"V{4 * rows.shape[1]}")[:, 0].tolist()


def _learn(row: bytes, frame: np.ndarray, successor: np.ndarray, opened: bool) -> Identity | None:
    """The identity of a glance not seen before, if it is certain."""
    words, seen = np.frombuffer(row, np.int32), _SEEN[opened]
    if not words[0]:
        return None
    # Other views cost far less than a proof, and one may show a diagram that has had its proof.
    # Only a prime is taken from them: whether a sum is proved could depend on the order of frames.
    others = _glances(frame, successor, VIEWS[1:7]) if words[0] > _SMALL_VISITS else []
    known = (seen[other] for other in others if other in seen)
    found = next((each for each in known if not {"#", "U"} & set(each.name)), None)
    if not (found := found or _of_code(words[1 : words[0] + 1], opened)).certain:
        return None
    if len(seen) < _REMEMBERED_CODES:
        seen[row] = found
    return found


def _shares(frame: Conformations, directions: np.ndarray) -> dict[str, float]:
    names: Counter[str] = Counter()
    size = max(1, _BATCH_BEADS // sum(frame.sizes))
    for some in np.split(directions, range(size, len(directions), size)):
        names.update(found.name for found in _identify(frame[[0] * len(some)], some))
    return {name: count / len(directions) for name, count in names.most_common()}


def _named(sketch: tuple, beads: np.ndarray | None) -> Identity:
    """The identity of a `gauss.sketch`. `beads` are its `closure.origins`, if it was closed."""
    code, points, successor, first, second = sketch
    opened = beads is not None
    if first >= 0:
        first, second = (first, second) if beads is None else (beads[first], beads[second])
        return Identity(error=f"the bonds from beads {first} and {second} touch", closure=opened)
    best = Identity(closure=opened) if not len(code) else _of_code(code, opened)
    for views in TRIES[1:]:
        # Another view is worth the effort only if there was none, or a name is within reach.
        if best.certain or (best.crossings is not None and not best.candidates):
            break
        if len(code := gauss.shortest(points, successor, views)):
            found = _of_code(code, opened)
            if found.certain or (found.crossings or 0) < (best.crossings or np.inf):
                best = found
    return best


def _of_code(code: np.ndarray, opened: bool) -> Identity:
    name = _of_bytes if len(code) <= _REMEMBERED_VISITS else _of_bytes.__wrapped__
    return name(code.tobytes(), opened)


@lru_cache(maxsize=_REMEMBERED_CODES)
def _of_bytes(code: bytes, opened: bool) -> Identity:
    diagram = Diagram.from_code(np.frombuffer(code, np.int32))
    verdict = name_diagram(diagram)
    return Identity(
        name=verdict.candidates[0] if verdict.certain else "unknown",
        linking_numbers=diagram.linking_numbers,
        closure=opened,
        **verdict._asdict(),
    )
