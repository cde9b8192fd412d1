"""Numbered lines of text, and the numbers in them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files.decimals import plain_numbers
from linkml_utils.files.frames import CHUNK_BEADS, Frames, check_size

_MANY_ROWS = 20_000  # fewer do not repay loading a compiled reader


class Lines:
    """The lines of an open file.

    Attributes:
        number: The number of the last line taken, counted from 1.
        comment: What followed a `#` on the last line that iteration gave.
    """

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.number = 0
        self.comment = ""

    def __iter__(self) -> Iterator[str]:
        """The remaining lines that hold something, without comments or surrounding space."""
        for line in self.file:
            self.number += 1
            if content := line.partition("#")[0].strip():
                self.comment = line.partition("#")[2].strip()
                yield content

    @property
    def place(self) -> str:
        return f"line {self.number}"

    def up_to(self, count: int) -> list[str]:
        """The next lines as they are; fewer than `count` only at the end of the file."""
        lines = list(islice(self.file, count))
        self.number += len(lines)
        return lines

    def take(self, count: int, what: str) -> list[str]:
        """Exactly `count` lines, which hold `what`."""
        lines = self.up_to(count)
        if len(lines) < count:
            raise ValueError(
                f"{self.place}: the file is cut off after {len(lines)} of {count} lines of {what}"
            )
        return lines

    def bead_count(self, text: str) -> int:
        """The number of beads that the last line, `text`, announces."""
        if not text.strip().isdecimal():
            raise ValueError(f"{self.place}: expected the number of beads, found {quoted(text)}")
        check_size(int(text), self.place)
        return int(text)


def quoted(text: str) -> str:
    """The start of a line, for a message."""
    return repr(text.strip()[:60]) if text.strip() else "a blank line"


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def numbers(
    rows: Sequence[str],
    places: Sequence[int],
    width: int,
    columns: Sequence[int],
    separator: str | None = None,
) -> np.ndarray:
    """Some columns of rows that have `width` fields each, as finite floats, (rows, columns).

    `places` holds each row's line number, so that an error can name the first bad one.
    """
    if not rows:
        return np.empty((0, len(columns)))
    if max(columns) >= width:
        raise ValueError(f"line {places[0]}: too few columns in {quoted(rows[0])}")
    if separator is None and len(rows) >= _MANY_ROWS:
        values = plain_numbers(rows, width, columns)
        if values is not None:
            return values
    # Naming every field, even the unused, makes numpy check each row's width.
    fields = np.dtype([(str(i), "f8" if i in columns else "U1") for i in range(width)])

    def parse(part: Sequence[str]) -> np.ndarray | None:
        if part[0].partition("#")[0].strip():
            with suppress(ValueError):
                table = np.loadtxt(part, fields, delimiter=separator, quotechar='"', ndmin=1)
                values = np.stack([table[str(i)] for i in columns], axis=1)
                if len(values) == len(part) and np.isfinite(values).all():
                    return values
        return None

    if (values := parse(rows)) is not None:
        return values
    low, high = 0, len(rows)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if parse(rows[low:middle]) is None else (middle, high)
    raise BadRow(
        f"line {places[low]}: expected {width} columns, with finite numbers in columns "
        f"{', '.join(str(i + 1) for i in sorted(columns))}, but found {quoted(rows[low])}",
        low,
    )


class BadRow(ValueError):
    """A row cannot be read; `row` says how many good ones come before it."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


@dataclass(frozen=True)
class Snapshot:
    """One frame of a text trajectory, with its rows still unparsed.

    Attributes:
        line: The line number of its first row.
        layout: What its header says about the rows. Frames that agree are parsed together.
        box: The lines that describe its box.
    """

    line: int
    rows: list[str]
    layout: tuple[str, ...]
    box: list[str]


def snapshot_numbers(batch: list[Snapshot], width: int, columns: Sequence[int]) -> np.ndarray:
    """Some columns of equally long snapshots, (frames, rows, columns)."""
    rows: list[str] = []
    for snapshot in batch:
        rows += snapshot.rows
    places = np.add.outer([snapshot.line for snapshot in batch], np.arange(len(batch[0].rows)))
    return numbers(rows, places.ravel().data, width, columns).reshape(*places.shape, -1)


def in_chunks(
    snapshots: Iterator[Snapshot], convert: Callable[[list[Snapshot]], Frames]
) -> Iterator[Frames]:
    """Convert snapshots many at a time. The frames before a bad one come out before its error."""
    for batch in _batches(snapshots):
        try:
            frames = convert(batch)
        except BadRow as error:
            if good := error.row // len(batch[0].rows):
                yield convert(batch[:good])
            raise
        yield frames


def _batches(snapshots: Iterator[Snapshot]) -> Iterator[list[Snapshot]]:
    batch: list[Snapshot] = []
    try:
        for snapshot in snapshots:
            if batch and (
                len(batch) * len(snapshot.rows) >= CHUNK_BEADS
                or (snapshot.layout, len(snapshot.rows)) != (batch[0].layout, len(batch[0].rows))
            ):
                yield batch
                batch = []
            batch.append(snapshot)
    except ValueError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def atom_rows(conformations: Conformations, row: str) -> Iterator[str]:
    """Each frame as text. `row` is one bead's line, with `{id}`, `{molecule}` and `{xyz}` in it.

    Ids count from 1, and coordinates have every digit that is needed to read them back.
    """
    molecules = np.repeat(np.arange(len(conformations.sizes)) + 1, conformations.sizes)
    xyz = " ".join(["%.9g" if conformations.xyz.dtype == np.float32 else "%r"] * 3)
    template = "".join(
        row.format(id=bead, molecule=molecule, xyz=xyz) + "\n"
        for bead, molecule in enumerate(molecules, 1)
    )
    return (template % tuple(frame.ravel().tolist()) for frame in conformations.xyz)
