"""LAMMPS dump files, of the styles `atom` and `custom`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files.bonds import molecule_chains
from linkml_utils.files.frames import Frames
from linkml_utils.files.periodic import roomy_box, tilted_cell
from linkml_utils.files.text import (
    BadRow,
    Lines,
    Snapshot,
    atom_rows,
    in_chunks,
    numbers,
    quoted,
    snapshot_numbers,
)


def read_dump(lines: Lines) -> Iterator[Frames]:
    return in_chunks(_snapshots(lines), _convert)


def _snapshots(lines: Lines) -> Iterator[Snapshot]:
    count, bounds, box, begun = 0, "", [], False
    for line in lines:
        item = " ".join(line.lower().split())
        if not item.startswith("item:"):
            raise ValueError(f"{lines.place}: expected 'ITEM:', found {quoted(line)}")
        begun = True
        if item == "item: number of atoms":
            count = lines.bead_count(*lines.take(1, "the number of atoms"))
        elif item.startswith("item: box bounds"):
            bounds, box = item, lines.take(3, "box bounds")
        elif item.startswith("item: atoms"):
            if not count or not box:
                raise ValueError(f"{lines.place}: the number of atoms or the box is missing")
            first, rows = lines.number + 1, lines.take(count, "atoms")
            # LAMMPS ends every line, so this one may have lost digits.
            if not rows[-1].endswith("\n"):
                raise ValueError(
                    f"{lines.place}: the last line has no line end, so it may be cut off; "
                    "add one if it is complete"
                )
            yield Snapshot(first, rows, (bounds, item), box)
            count, box, begun = 0, [], False
        else:
            lines.take(1, quoted(line))  # the time step, the time or the units
    if begun:
        raise ValueError(f"{lines.place}: the file is cut off in a frame's header")


def _convert(batch: list[Snapshot]) -> Frames:
    bounds, names = (item.split() for item in batch[0].layout)
    names = names[2:]

    def present(form: str) -> list[str]:
        wanted = [form.format(axis) for axis in "xyz"]
        return wanted if set(wanted) <= set(names) else []

    position = present("{}u") or present("{}su") or present("{}") or present("{}s")
    if not position:
        raise ValueError(f"line {batch[0].line - 1}: no coordinates among the columns {names}")
    images = [] if "u" in position[0] else present("i{}")
    used = position + images + [name for name in ("id", "mol") if name in names]
    table = snapshot_numbers(batch, len(names), [names.index(name) for name in used])
    origin, cell = _boxes(batch, bounds)
    xyz = table[..., :3]
    if "s" in position[0]:
        xyz = origin[:, None] + xyz @ cell
    if images:
        xyz = xyz + table[..., 3:6] @ cell
    ids, molecules = (
        table[..., used.index(name)] if name in used else np.zeros(table.shape[:2])
        for name in ("id", "mol")
    )
    frames = molecule_chains(xyz, ids, molecules)
    notes = () if "id" in used else ("the dump has no id column, so its rows are taken in order",)
    flags = [word == "pp" for word in bounds[3:] if len(word) == 2 and set(word) <= set("pfsm")]
    if len(flags) not in (0, 3):
        raise ValueError(f"line {batch[0].line - 5}: the box needs three boundary flags")
    periodic = tuple(flags) or (True, True, True)
    return replace(frames, cell=cell, periodic=periodic, notes=frames.notes + notes)


def _boxes(batch: list[Snapshot], bounds: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's origin, (frames, 3), and edge vectors, (frames, 3, 3)."""
    width = 4 if "abc" in bounds else 3 if "xy" in bounds else 2
    rows = [row for snapshot in batch for row in snapshot.box]
    places = [snapshot.line - 4 + axis for snapshot in batch for axis in range(3)]
    try:
        box = numbers(rows, places, width, range(width)).reshape(-1, 3, width)
    except BadRow as error:
        raise BadRow(str(error), error.row // 3 * len(batch[0].rows)) from None
    if width == 4:
        return box[..., 3], box[..., :3]
    low, high = box[..., 0], box[..., 1]
    tilt = box[..., 2] if width == 3 else np.zeros_like(low)
    # A tilted box is given by its bounding box, which the tilts widen along x and y.
    for bound, outward in ((low, np.minimum), (high, np.maximum)):
        overhang = outward(tilt, 0)
        bound[:, 0] -= overhang[:, 0] + overhang[:, 1]
        bound[:, 1] -= overhang[:, 2]
    return low, tilted_cell(high - low, tilt)


def write_dump(conformations: Conformations, file: TextIO) -> None:
    box = "".join(f"{low!r} {high!r}\n" for low, high in roomy_box(conformations.xyz))
    for step, rows in enumerate(atom_rows(conformations, "{id} {molecule} 1 {xyz}")):
        file.write(
            f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{sum(conformations.sizes)}\n"
            f"ITEM: BOX BOUNDS pp pp pp\n{box}ITEM: ATOMS id mol type xu yu zu\n{rows}"
        )
