"""Score `classify` against `identify` on other people's rings: `real_curves.py FOLDER`.

FOLDER holds copies of stick-knot-gen, GEOKNOT and SolidAngle, each in a folder of that name.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import linkml_utils as lu
from linkml_utils.classifier.examples import classes

PATTERNS = {"stick-knot-gen": "*[0-9].txt", "GEOKNOT": "*.csv", "SolidAngle": "*.txt"}


def curves_in(folder: Path) -> Iterator[lu.Conformations]:
    """Each file's rings. SolidAngle has a link's components in files ending _0, _1, ..."""
    groups: dict[str, list[Path]] = {}
    for path in sorted(folder.glob(PATTERNS[folder.name])):
        if not path.stem.upper().startswith("LICEN"):
            stem = path.stem.split("_")[0] if folder.name == "SolidAngle" else path.stem
            groups.setdefault(stem, []).append(path)
    for paths in groups.values():
        yield lu.read(paths, beads=100 if folder.name == "GEOKNOT" else None, closed=True)


def marks(folder: Path, relax: bool, every: int = 1) -> tuple[list[bool], list[float]]:
    """Whether each curve in the classes is named rightly, and the others' probabilities."""
    known, right, others = {*classes(1), *classes(2)}, [], []
    for curves in curves_in(folder):
        some = curves[::every]
        for exact, guess in zip(lu.identify(some), lu.classify(some, relax=relax), strict=True):
            if exact.name in known:
                right.append(guess.name == exact.name)
            else:
                others.append(guess.probability)
    return right, others


if __name__ == "__main__":
    for source in PATTERNS:
        for relax in (True, False):
            right, others = marks(Path(sys.argv[1], source), relax)
            print(
                f"{source}, {relax=}: {sum(right)} of {len(right)}; outside: {np.round(others, 3)}"
            )
