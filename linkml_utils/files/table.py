"""Plain tables with one bead to a row."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

import numpy as np

from linkml_utils.conformations import ends_meet, step_lengths
from linkml_utils.files.frames import CHUNK_BEADS, MAX_BEADS, Frames, run_lengths, unstack
from linkml_utils.files.text import BadRow, Lines, is_number, numbers

SAMPLE_LINES = 1000
CHAIN_NAMES = {"chain", "chainid", "component", "mol", "molid", "molecule", "curve", "ring"}
FRAME_NAMES = {"frame", "timestep", "model", "conformation", "sample"}
BLANK = ' \t\n,;"\xa0'
# A spreadsheet's error value begins like a comment, but stands for a missing number.
ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass(frozen=True)
class Dialect:
    """How a table spells its rows. A separator of None stands for any run of white space."""

    separator: str | None
    decimal_comma: bool

    def plain(self, row: str) -> str:
        """The row with its numbers as Python spells them."""
        if self.decimal_comma and self.separator == ",":
            row = re.sub(r'"(\s*[-+−]?\d*),(\d+(?:[eE][-+]?\d+)?\s*)"', r"\1.\2", row)
        elif self.decimal_comma:
            row = row.replace(",", ".")
        return (ERROR_CELL.sub("nan", row) if "#" in row else row).replace("−", "-")

    def split(self, row: str) -> list[str]:
        row = self.plain(row).partition("#")[0]
        if self.separator is None:
            return [field.strip('"') for field in row.split()]
        return [field.strip() for field in next(csv.reader([row], delimiter=self.separator), [])]


@dataclass(frozen=True)
class Block:
    """Consecutive rows: their text, line numbers and coordinates, and the blank lines' numbers."""

    rows: list[str]
    places: list[int]
    xyz: np.ndarray
    blanks: list[int]


def read_table(
    lines: Lines, beads: tuple[int, ...] | None, columns: Sequence[int] | None
) -> Iterator[Frames]:
    head = lines.up_to(SAMPLE_LINES)
    dialect = _dialect(head)
    sample = [dialect.split(line) for line in head]
    start = _first_row(sample)
    width = len(sample[start])
    names = _names(head[:start], dialect, width)
    columns = list(columns or _named_columns(names) or _likely_columns(sample[start:], start + 1))
    if 0 not in columns and is_number(sample[start][0]):
        columns.append(0)  # an index must stay a number, so that a row of totals is no bead
    blocks = _blocks(head[start:], lines, dialect, width, columns)
    if beads:
        yield from unstack((block.xyz for block in blocks), beads)
    else:
        yield _one_frame(blocks, dialect, names)


def _blocks(
    head: list[str], lines: Lines, dialect: Dialect, width: int, columns: list[int]
) -> Iterator[Block]:
    """The rows from `head` on. Those before a bad one come out before its error."""
    while text := head + lines.up_to(CHUNK_BEADS):
        head, rows, places, blanks = [], [], [], []
        for number, row in enumerate(map(dialect.plain, text), lines.number - len(text) + 1):
            if _holds_data(row):
                rows.append(row)
                places.append(number)
            elif not row.strip(BLANK):
                blanks.append(number)
        try:
            table = numbers(rows, places, width, columns, dialect.separator)
        except BadRow as error:
            good = numbers(rows[: error.row], places, width, columns, dialect.separator)
            yield Block(rows[: error.row], places[: error.row], good[:, :3], blanks)
            raise
        yield Block(rows, places, table[:, :3], blanks)


def _one_frame(blocks: Iterator[Block], dialect: Dialect, names: list[str]) -> Frames:
    """All rows as one frame, divided into components by a chain column or by blank lines."""
    labelled = [i for i, name in enumerate(names) if name in CHAIN_NAMES | FRAME_NAMES]
    labels: dict[int, list[str]] = {column: [] for column in labelled}
    parts, places, blanks = [], [], []
    for block in blocks:
        parts.append(block.xyz)
        places += block.places
        blanks += block.blanks
        if len(places) > MAX_BEADS:
            raise ValueError(
                f"line {places[MAX_BEADS]}: a frame may have {MAX_BEADS:,} beads; "
                "pass beads= if these are stacked frames"
            )
        for column, values in labels.items():
            values += [dialect.split(row)[column] for row in block.rows]
    xyz, sizes = np.concatenate(parts), None
    for column, values in labels.items():
        runs = run_lengths(np.array(values))
        if names[column] in CHAIN_NAMES:
            if len(runs) > len(set(values)):
                raise ValueError(
                    f"the rows of one {names[column]} are not together: sort them, "
                    "or pass beads= if these are stacked frames"
                )
            sizes = runs
        elif 1 < len(runs) < len(xyz):
            raise ValueError(
                f"line {places[runs[0]]}: a new {names[column]} begins; "
                f"pass beads={runs[0]}, or each component's size, to read stacked frames"
            )
    return Frames(xyz[None], sizes) if sizes else _components(xyz, places, blanks)


def _holds_data(row: str) -> bool:
    return row.lstrip(BLANK)[:1] not in ("", "#", "%")


def _dialect(head: list[str]) -> Dialect:
    """The dialect in which the most fields are numbers."""
    rows = [row for row in head if _holds_data(row)][-20:]
    commas = [False] if re.search(r"\d\.\d", "".join(rows[len(rows) // 2 :])) else [False, True]
    dialects = [Dialect(separator, comma) for separator in (None, *"\t;,|") for comma in commas]

    def score(dialect: Dialect) -> tuple[int, int]:
        table = [dialect.split(row) for row in rows]
        found = sum(min(3, sum(map(is_number, fields))) for fields in table)
        return found, -len({len(fields) for fields in table})

    return max(dialects, key=score)


def _first_row(sample: list[list[str]]) -> int:
    """Where the beads begin. A damaged first row counts as one, and is not skipped as a title."""
    widths = [len(fields) for fields in sample if sum(map(is_number, fields)) >= 3]
    width = mode(widths) if widths else None
    for index, fields in enumerate(sample):
        found = sum(map(is_number, fields))
        if found and not _holds_data(" ".join(fields)):
            continue
        # pandas heads unnamed columns with their numbers.
        decimals = any("." in field for row in sample[index + 1 : index + 3] for field in row)
        if fields == ["", "0", "1", "2"] or (fields == ["0", "1", "2"] and decimals):
            continue
        if found >= 2 and (len(fields) == width or 2 * found > len(fields)):
            return index
    raise ValueError(
        f"no row of three coordinates in the first {len(sample)} lines, "
        "and no sign of another known format"
    )


def _names(preamble: list[str], dialect: Dialect, width: int) -> list[str]:
    """The columns' names, without case, units or punctuation, if a line above the rows has them."""
    for line in reversed(preamble):
        line = re.sub(r"\(.*?\)|\[.*?\]", "", line.lstrip("#% ").lower())
        names = [re.sub(r"[\W_]", "", name) for name in dialect.split(line)]
        if len(names) == width - 1 and line.startswith('"'):
            names.insert(0, "")  # R leaves its row names without a heading
        if len(names) == width:
            return names
    return []


def _named_columns(names: list[str]) -> list[int] | None:
    for form in ("{}u", "{}", "pos{}", "position{}", "{}coord", "coord{}", "r{}"):
        if all(names.count(form.format(axis)) == 1 for axis in "xyz"):
            return [names.index(form.format(axis)) for axis in "xyz"]
    if {"x", "y"} <= set(names) and "z" not in names:
        raise ValueError("the header names x and y but no z: add that column, or pass columns=")
    return None


def _likely_columns(sample: list[list[str]], line: int) -> list[int]:
    """The three adjacent columns of numbers that are not an index, a type or a constant."""
    rows = [fields for fields in sample if len(fields) == len(sample[0]) and any(fields)]
    values = {
        index: np.array([float(field) for field in column if is_number(field)])
        for index, column in enumerate(zip(*rows, strict=True))
        if 2 * sum(map(is_number, column)) > len(rows)
    }
    if len(values) < 3:
        raise ValueError(f"line {line}: a bead needs three coordinates, found {len(values)}")
    steps = {index: np.diff(column) for index, column in values.items()}
    counts = {i for i, step in steps.items() if 2 * np.count_nonzero(step == 1) > len(step)}
    rises = {i for i, step in steps.items() if (step >= 0).all()}
    whole = {i for i, column in values.items() if (column == np.rint(column)).all()}
    first = {min(values)}
    for labels in (set(), counts, first & rises & whole, whole, counts | rises):
        kept = [index for index in values if index not in labels]
        if len(kept) == 3 and kept[2] - kept[0] == 2:
            return kept
    raise ValueError(
        f"line {line}: cannot tell which of {len(sample[0])} columns are the coordinates; "
        "head them x, y and z, or pass columns="
    )


def _components(xyz: np.ndarray, places: list[int], blanks: list[int]) -> Frames:
    """Divide rows into components at the blank lines."""
    sizes = run_lengths(np.searchsorted(blanks, places))
    if len(sizes) == 1 or max(sizes) == 1:
        return Frames(xyz[None], (len(xyz),))
    ends = np.cumsum(sizes)[:-1]
    stray = [
        places[end] - 1
        for end, pair in zip(ends, pairwise(np.split(xyz, ends)), strict=True)
        if _goes_on(*pair)
    ]
    if stray:
        advice = f"line {stray[0]}: the curve seems to go on across this blank line"
        if len(stray) < len(ends):
            raise ValueError(f"{advice}, but not across others; pass each size in beads=")
        note = f"{advice} and was read as one; to divide it, pass each size in beads="
        return Frames(xyz[None], (len(xyz),), notes=(note,))
    notes: tuple[str, ...] = ()
    if len(set(sizes)) == 1:
        notes = (f"blank lines part {len(sizes)} components; for frames, pass beads={sizes[0]}",)
    return Frames(xyz[None], sizes, notes=notes)


def _goes_on(before: np.ndarray, after: np.ndarray) -> bool:
    """Are these pieces of one curve: an ordinary bond apart, and not both rings?"""
    if min(len(before), len(after)) == 1:
        return True
    bonds = np.concatenate([step_lengths(before), step_lengths(after)])
    seam = np.linalg.norm(after[0] - before[-1])
    rings = ends_meet(before[None])[0] and ends_meet(after[None])[0]
    return bool(0.9 * bonds.min() <= seam <= 1.1 * bonds.max() and not rings)
