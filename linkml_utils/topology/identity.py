"""The exact name of the knot or link in each frame."""

from dataclasses import dataclass, field

import numpy as np

from linkml_utils.conformations import Curves, as_conformations
from linkml_utils.progress import progress_bar
from linkml_utils.topology import polygon
from linkml_utils.topology.diagram import VIEWS, Diagram
from linkml_utils.topology.naming import name_diagram

MAX_CROSSINGS = 2000  # a curve that shows more from every side, even reduced, is given up
_VIEWS_PER_TRY = 4
_TRIES = 3


@dataclass(frozen=True)
class Identity:
    """What one frame is.

    Attributes:
        name: The knot or link, with "m" for a mirror image; "unknown" unless it is proved.
        certain: Whether the name is proved.
        candidates: The names that fit its polynomial: just the one if certain, and none for a
            link beyond the table.
        crossings: The fewest crossings of any diagram found, or None if none was drawn.
        linking_numbers: Signed, for the components (0, 1), (0, 2), ..., (1, 2), ...
        error: Why the frame has no topology at all, if so.
        fingerprint: Its prime pieces' polynomials in short, which compare links beyond the table.
    """

    name: str = "unknown"
    certain: bool = False
    candidates: tuple[str, ...] = ()
    crossings: int | None = None
    linking_numbers: tuple[int, ...] = ()
    error: str | None = None
    fingerprint: tuple[str, ...] | None = field(default=None, repr=False, compare=False)

    def matches(self, other: "Identity") -> bool:
        """Whether the linking numbers agree, and the names or, failing those, the polynomials."""
        if self.linking_numbers != other.linking_numbers:
            return False
        if self.certain and other.certain:
            return self.name == other.name
        return self.fingerprint is not None and self.fingerprint == other.fingerprint


def identify(
    curves: Curves, *, closed: bool | None = None, progress: bool = True
) -> list[Identity]:
    """Name each frame: knots to 13 crossings, links to 10, and their sums and split unions."""
    curves = as_conformations(curves, closed)
    if not all(curves.rings):
        raise ValueError("an open chain has no knot type: pass closed=True to join its ends")
    successor = curves.successor
    with progress_bar(len(curves), "identify", "frame", progress) as bar:
        return [(identify_rings(xyz, successor), bar.update())[0] for xyz in curves.xyz]


def identify_rings(xyz: np.ndarray, successor: np.ndarray) -> Identity:
    """Name one frame, (beads, 3), whose components are all closed."""
    points, successor, first, second = polygon.tidy(np.asarray(xyz, float), successor)
    if first >= 0:
        return Identity(error=f"the bonds from beads {first} and {second} touch")
    points, successor = polygon.reduce(points, successor, np.inf)
    best = Identity()
    for views in VIEWS[: _TRIES * _VIEWS_PER_TRY].reshape(_TRIES, _VIEWS_PER_TRY, 3, 3):
        seen = [polygon.crossings(points, successor, view, MAX_CROSSINGS) for view in views]
        if not (generic := [rows for rows in seen if not len(rows) or rows[0, 2] in (1, -1)]):
            continue
        diagram = Diagram.from_crossings(min(generic, key=len), successor)
        verdict = name_diagram(diagram)
        if verdict.certain or best.crossings is None or verdict.crossings < best.crossings:
            best = Identity(
                name=verdict.candidates[0] if verdict.certain else "unknown",
                linking_numbers=diagram.linking_numbers,
                **verdict._asdict(),
            )
        if best.certain:
            break
    return best
