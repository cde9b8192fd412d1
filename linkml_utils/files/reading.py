"""Recognise a file by its content and read it, alone or as part of a link."""

import re
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike

import numpy as np

from linkml_utils.conformations import Conformations, as_conformations, concatenate
from linkml_utils.files.chains import settle
from linkml_utils.files.dataset import read_dataset
from linkml_utils.files.frames import MAX_BEADS, FilePath, Frames, ReadError, naming
from linkml_utils.files.lammps_data import read_data
from linkml_utils.files.lammps_dump import read_dump
from linkml_utils.files.npy import read_npy
from linkml_utils.files.polylines import read_obj, read_vect
from linkml_utils.files.protein import read_protein
from linkml_utils.files.table import read_table
from linkml_utils.files.text import Lines
from linkml_utils.files.xyz import read_xyz

HEAD_CHARACTERS = 65_536
_COMMENTS = r"\A(?:[ \t]*(?:#.*)?\n)*+[ \t]*"
# The first pattern that the start of a text file matches gives its format; if none, it is a table.
SIGNATURES = {
    "dump": _COMMENTS + r"ITEM:",
    "vect": _COMMENTS + r"VECT\s",
    "data": r"^[ \t]*\d+[ \t]+atoms[ \t]*(#.*)?$(?s:.*)^[ \t]*(Atoms|.*xlo[ \t]+xhi|.*avec)\b",
    "mmcif": _COMMENTS + r"data_(?s:.*)^\s*(_|loop_)",
    "xyz": _COMMENTS + r"\d+[ \t]*$",
    "pdb": r"^(HEADER {4}|REMARK [ \d]{3}( |$)|CRYST1|(ATOM  |HETATM).{24}( *-?\d+\.\d{3}){3})",
    "obj": r"^[ \t]*v[ \t]+\S+[ \t]+\S+[ \t]+\S+.*\n\s*v[ \t]",
}


def read(
    source: FilePath | Iterable[FilePath],
    *more: FilePath,
    closed: bool | None = None,
    beads: int | Sequence[int] | None = None,
    chain: str | Sequence[str] | None = None,
    columns: Sequence[int] | None = None,
) -> Conformations:
    """Read all frames of a file, or of several files that together make one link.

    The content decides the format: LAMMPS data or dump, XYZ, KymoKnot, PDB, mmCIF, VECT, OBJ,
    `.npy`, a data set from `save`, or a plain table. Options apply to each of the files.

    Args:
        source: A path or several. Their components follow one another, frame by frame.
        closed: True for rings, False for open chains. Left out, the file decides; if it does not
            say, the gap between the ends does, and the result has `guessed=True`.
        beads: The rows in one component, or in each. It cuts a table or a (rows, 3) array into
            frames, and the frames of any other file into chains.
        chain: The name of the protein chain to read, or several names. Left out, all are read.
        columns: Which columns of a table hold x, y and z, counted from 0.

    Raises:
        ReadError: A file is broken, cut off or ambiguous.
        OSError: A file cannot be opened.
    """
    chunks = stream(source, *more, closed=closed, beads=beads, chain=chain, columns=columns)
    return concatenate(list(chunks))


def stream(
    source: FilePath | Iterable[FilePath],
    *more: FilePath,
    closed: bool | None = None,
    beads: int | Sequence[int] | None = None,
    chain: str | Sequence[str] | None = None,
    columns: Sequence[int] | None = None,
) -> Iterator[Conformations]:
    """Like `read`, but yield the frames in chunks, so that a trajectory need not fit in memory.

    All chunks have the same sizes and closure. The frames before a broken place are yielded
    before the `ReadError` is raised.
    """
    paths = [*([source] if isinstance(source, str | PathLike) else source), *more]
    if not paths:
        raise ValueError("there is no file to read")
    if strays := [path for path in paths if not isinstance(path, str | PathLike)]:
        raise TypeError(f"{strays[0]!r} is not a path: give options by name, as in beads=100")
    sizes = None
    if beads is not None:
        given = np.atleast_1d(beads)
        if given.dtype.kind not in "iu" or given.min() < 2 or given.sum() > MAX_BEADS:
            raise ValueError(f"beads must be whole numbers from 2 to {MAX_BEADS:,}, not {beads!r}")
        sizes = tuple(given.tolist())
    if columns is not None and (len(columns) != 3 or len(set(columns)) != 3 or min(columns) < 0):
        raise ValueError(f"columns must be three different numbers from 0 up, not {columns!r}")
    streams = [_stream(path, closed, sizes, chain, columns) for path in paths]
    return streams[0] if len(paths) == 1 else _side_by_side(paths, streams)


def _stream(
    path: FilePath,
    closed: bool | None,
    beads: tuple[int, ...] | None,
    chain: str | Sequence[str] | None,
    columns: Sequence[int] | None,
) -> Iterator[Conformations]:
    with naming(path), open(path, encoding="utf-8-sig", errors="replace") as file:
        head = file.read(HEAD_CHARACTERS)
        file.seek(0)
        kind, lines = _format(head), Lines(file)
        if chain is not None and kind not in ("pdb", "mmcif"):
            raise ValueError("chain= is for PDB and mmCIF files, and this is neither")
        if columns is not None and kind != "table":
            raise ValueError("columns= is for plain tables, and this is not one")
        chunks: Iterator[Frames]
        match kind:
            case "dataset":
                dataset = read_dataset(path)
                if beads and beads * (len(dataset.sizes) // len(beads)) != dataset.sizes:
                    raise ValueError(f"beads={beads} contradicts the sizes {dataset.sizes}")
                yield as_conformations(dataset, closed)
                return
            case "npy":
                chunks = read_npy(path, beads)
            case "dump":
                chunks = read_dump(lines)
            case "data":
                chunks = read_data(lines)
            case "vect":
                chunks = read_vect(lines)
            case "obj":
                chunks = read_obj(lines)
            case "xyz":
                chunks = read_xyz(lines, re.sub(_COMMENTS, "", head).split("\n", 3))
            case "pdb" | "mmcif":
                chunks = read_protein(file.read(), kind == "mmcif", chain)
            case _:
                chunks = read_table(lines, beads, columns)
        yield from settle(chunks, closed, beads)


def _format(head: str) -> str:
    if head.startswith("PK\x03\x04"):
        return "dataset"
    if head.startswith("NUMPY", 1) and "\0" in head:
        return "npy"
    if "\0" in head:
        raise ValueError("this is not UTF-8 text: unpack it, or save it again as UTF-8")
    if not head.strip():
        raise ValueError("the file is empty")
    flags = re.IGNORECASE | re.MULTILINE
    return next(
        (kind for kind, sign in SIGNATURES.items() if re.search(sign, head, flags)), "table"
    )


def _side_by_side(
    paths: list[FilePath], streams: list[Iterator[Conformations]]
) -> Iterator[Conformations]:
    """Join the files' components frame by frame, although their chunks differ in length."""
    waiting = [next(chunks, None) for chunks in streams]
    done = 0
    while parts := [part for part in waiting if part is not None]:
        if len(parts) < len(paths):
            raise ReadError(
                f"{paths[waiting.index(None)]}: frame {done} is missing, "
                "but the files of a link need the same number of frames"
            )
        count = min(len(part) for part in parts)
        yield Conformations(
            np.concatenate([part.xyz[:count] for part in parts], axis=1),
            tuple(size for part in parts for size in part.sizes),
            tuple(ring for part in parts for ring in part.rings),
            guessed=any(part.guessed for part in parts),
            notes=tuple(
                f"{path}: {note}"
                for path, part in zip(paths, parts, strict=True)
                for note in part.notes
            ),
        )
        done += count
        waiting = [
            part[count:] if len(part) > count else next(chunks, None)
            for part, chunks in zip(parts, streams, strict=True)
        ]
