"""Frames that each begin with their number of beads: XYZ, extended XYZ and KymoKnot's files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files.bonds import molecule_chains
from linkml_utils.files.frames import Frames
from linkml_utils.files.text import (
    Lines,
    Snapshot,
    atom_rows,
    in_chunks,
    is_number,
    snapshot_numbers,
)

KEY_VALUE = re.compile(r'(\w+)\s*=\s*(?:"([^"]*)"|(\S+))')


def read_xyz(lines: Lines, head: list[str]) -> Iterator[Frames]:
    """`head` is the start of the file, from its first count on."""
    second, third = (line.split() for line in [*head, "", ""][1:3])
    # KymoKnot's frames have no comment line.
    bare = len(second) == len(third) >= 3 and all(map(is_number, second[-3:]))
    return in_chunks(_snapshots(lines, commented=not bare), _convert)


def _snapshots(lines: Lines, commented: bool) -> Iterator[Snapshot]:
    for line in lines:
        count = lines.bead_count(line)
        comment = lines.take(1, "comment")[0].lower() if commented else ""
        keys = {key: long or short for key, long, short in KEY_VALUE.findall(comment)}
        box = keys.get("lattice", "").split()
        if box and (len(box) != 9 or not all(map(is_number, box))):
            raise ValueError(f"{lines.place}: Lattice must hold nine numbers")
        periodic = keys.get("pbc", "t t t") if box else ""
        layout = (keys.get("properties", ""), keys.get("closed", ""), periodic)
        yield Snapshot(lines.number + 1, lines.take(count, "beads"), layout, box)


def _convert(batch: list[Snapshot]) -> Frames:
    properties, closed, periodic = batch[0].layout
    width = len(batch[0].rows[0].partition("#")[0].split()) or 3
    starts, column = {}, 0
    for name, count in re.findall(r"([^:]+):[sril]:(\d+)", properties):
        starts[name], column = column, column + int(count)
    x = starts["pos"] if "pos" in starts else _first_coordinate(batch[0], width)
    labels = [starts[name] for name in ("molecule", "mol") if name in starts][:1]
    labels_and_id = labels + ([starts["id"]] if "id" in starts else [])
    table = snapshot_numbers(batch, width, [x, x + 1, x + 2, *labels_and_id])
    unlabelled = np.zeros(table.shape[:2])
    frames = molecule_chains(
        table[..., :3],
        table[..., -1] if "id" in starts else unlabelled,
        table[..., 3] if labels else unlabelled,
    )
    if closed:
        rings = _flags(closed, len(frames.sizes), "closed", batch[0])
        frames = replace(frames, rings=rings, ordered=True)
    if periodic:
        cell = np.array([snapshot.box for snapshot in batch], float).reshape(-1, 3, 3)
        frames = replace(frames, cell=cell, periodic=_flags(periodic, 3, "pbc", batch[0]))
    return frames


def _first_coordinate(snapshot: Snapshot, width: int) -> int:
    """The column of x: the second if the first holds an element or a type, else the first."""
    rows = [row.split() for row in snapshot.rows[:100]]
    if width <= 3 or any(is_number(row[0]) and not row[0].isdecimal() for row in rows if row):
        return 0
    if width > 4 and all(row[1].isdecimal() for row in rows if len(row) > 1):
        raise ValueError(
            f"line {snapshot.line}: the second column holds whole numbers and may not be x; "
            "name the columns with Properties= on the comment line"
        )
    return 1


def _flags(text: str, count: int, key: str, snapshot: Snapshot) -> tuple[bool, ...]:
    words = text.split()
    if len(words) not in (1, count) or not set(words) <= {"t", "true", "1", "f", "false", "0"}:
        raise ValueError(f"line {snapshot.line - 1}: {key} must be T or F, once or {count} times")
    return tuple(word[0] in "t1" for word in words) * (count // len(words))


def write_xyz(conformations: Conformations, file: TextIO) -> None:
    comment = "Properties=species:S:1:pos:R:3:molecule:I:1"
    if not conformations.guessed:
        comment += f' closed="{" ".join("FT"[ring] for ring in conformations.rings)}"'
    for rows in atom_rows(conformations, "C {xyz} {molecule}"):
        file.write(f"{sum(conformations.sizes)}\n{comment}\n{rows}")
