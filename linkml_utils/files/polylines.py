"""Polylines from geometry programs: Geomview's VECT and Wavefront's OBJ."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from linkml_utils.files.bonds import bonded_chains
from linkml_utils.files.frames import Frames, check_size
from linkml_utils.files.text import Lines, is_number, numbers, quoted


def read_vect(lines: Lines) -> Iterator[Frames]:
    words = (word for line in lines for word in line.split())

    def take(count: int, what: str, kind: type) -> list:
        values = []
        for word in islice(words, count):
            if not (word.removeprefix("-").isdecimal() if kind is int else is_number(word)):
                raise ValueError(f"{lines.place}: expected {what}, found {quoted(word)}")
            values.append(kind(word))
        if len(values) < count:
            raise ValueError(f"{lines.place}: the file is cut off in the {what}")
        return values

    next(words)  # the keyword VECT
    polylines, vertices, _ = take(3, "counts", int)
    check_size(vertices, lines.place)
    counts = take(max(polylines, 0), "vertex counts", int)  # negative for a closed polyline
    sizes = tuple(abs(count) for count in counts)
    if sum(sizes) != vertices:
        raise ValueError(f"{lines.place}: the polylines have {sum(sizes)} of {vertices} vertices")
    take(polylines, "colour counts", int)
    xyz = np.reshape(take(3 * vertices, "coordinates", float), (1, vertices, 3))
    yield Frames(xyz, sizes, tuple(count < 0 for count in counts), ordered=True)


def read_obj(lines: Lines) -> Iterator[Frames]:
    rows: list[str] = []
    places: list[int] = []
    bonds: list[tuple[int, int]] = []
    for line in lines:
        while line.endswith("\\"):
            line = f"{line[:-1]} {lines.take(1, 'a continued statement')[0].strip()}"
        keyword, *words = line.lower().split()
        if keyword == "v":
            rows.append(" ".join(words[:3]) or line)
            places.append(lines.number)
            check_size(len(rows), lines.place)
        elif keyword == "l":
            indices = [word.partition("/")[0] for word in words]
            if len(words) < 2 or not all(i.removeprefix("-").isdecimal() for i in indices):
                raise ValueError(f"{lines.place}: expected vertex numbers, found {quoted(line)}")
            # A negative number counts back from the latest vertex.
            bonds += pairwise(i if i >= 0 else len(rows) + 1 + i for i in map(int, indices))
        elif keyword in ("f", "curv"):
            raise ValueError(f"{lines.place}: this is a surface or a spline; export a polyline")
    xyz = numbers(rows, places, 3, range(3))
    if bonds:
        yield bonded_chains(xyz, np.arange(len(xyz)) + 1, np.array(bonds))
    else:
        yield Frames(xyz[None], (len(xyz),))
