"""LAMMPS data files, as `read_data` takes and `write_data` writes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TextIO

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files.bonds import bonded_chains, molecule_chains
from linkml_utils.files.frames import Frames, check_size
from linkml_utils.files.periodic import roomy_box, tilted_cell
from linkml_utils.files.text import Lines, atom_rows, is_number, numbers, quoted

# Per atom style: the column of x, and the number of columns without image flags.
STYLES = {
    "atomic": (2, 5),
    "angle": (3, 6),
    "bond": (3, 6),
    "molecular": (3, 6),
    "charge": (3, 6),
    "full": (4, 7),
    "sphere": (4, 7),
    "hybrid": (2, None),
}
STYLE_OF_WIDTH = {5: "atomic", 6: "molecular", 7: "full"}
WITH_MOLECULE = {"angle", "bond", "molecular", "full"}


@dataclass
class Section:
    comment: str
    rows: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)


def read_data(lines: Lines) -> Iterator[Frames]:
    header, sections = _parts(lines)
    for name in ("atoms", "bonds"):
        stated, rows = int(header.get(name, [0])[0]), sections.get(name, Section("")).rows
        if len(rows) != stated:
            end = sections[name].places[-1] if rows else lines.number
            raise ValueError(
                f"line {end}: found {len(rows)} {name} where the header states {stated}; "
                "the file is cut off or its header is wrong"
            )
    if not header.get("atoms"):
        raise ValueError("the header does not state the number of atoms")
    atoms, cell = sections["atoms"], _cell(header)
    width = len(atoms.rows[0].split())
    style = _style(atoms, width)
    x, plain_width = STYLES[style]
    columns = [0, x, x + 1, x + 2]
    if flagged := plain_width == width - 3:
        columns += [width - 3, width - 2, width - 1]
    table = numbers(atoms.rows, atoms.places, width, columns)
    ids, xyz = table[:, 0], table[:, 1:4]
    if len(repeats := np.setdiff1d(np.arange(len(ids)), np.unique(ids, return_index=True)[1])):
        raise ValueError(f"line {atoms.places[repeats[0]]}: an earlier atom has the same id")
    if flagged and cell is not None:
        xyz = xyz + table[:, 4:] @ cell[0]
    if (bonds := sections.get("bonds")) and bonds.rows:
        frames = bonded_chains(xyz, ids, numbers(bonds.rows, bonds.places, 4, [2, 3]))
    else:
        molecules = np.zeros((1, len(ids)))
        if style in WITH_MOLECULE:
            molecules = numbers(atoms.rows, atoms.places, width, [1]).T
        frames = molecule_chains(xyz[None], ids[None], molecules)
    yield replace(frames, cell=cell)


def _parts(lines: Lines) -> tuple[dict[str, list[float]], dict[str, Section]]:
    """The header's numbers by keyword, and the sections by name."""
    header: dict[str, list[float]] = {}
    sections: dict[str, Section] = {}
    section = None
    for line in lines:
        if line[0].isalpha():
            if header:  # anything earlier is the title
                section = sections[line.lower()] = Section(lines.comment.lower())
        elif section:
            section.rows.append(line)
            section.places.append(lines.number)
        else:
            words = line.lower().split()
            keyword = " ".join(word for word in words if not is_number(word))
            values = [float(word) for word in words if is_number(word)]
            if lines.number == 1 and keyword != "atoms":
                continue
            wanted = 3 if keyword.endswith(("vec", "origin", "yz")) else 1 + keyword.endswith("hi")
            if len(values) != wanted or not np.isfinite(values).all():
                raise ValueError(f"{lines.place}: cannot read the header line {quoted(line)}")
            if keyword == "atoms":
                check_size(int(values[0]), lines.place)
            header[keyword] = values
    return header, sections


def _style(atoms: Section, width: int) -> str:
    """The atom style that the comment after `Atoms` names, or else the number of columns."""
    style = atoms.comment.partition(" ")[0].partition("/")[0]
    if style not in STYLES:
        style = STYLE_OF_WIDTH.get(width if width < 8 else width - 3, "")
    if not style or STYLES[style][1] not in (None, width, width - 3):
        raise ValueError(
            f"line {atoms.places[0]}: {width} columns do not fit the atom style; "
            f"name one of {', '.join(STYLES)} as in 'Atoms # full'"
        )
    return style


def _cell(header: dict[str, list[float]]) -> np.ndarray | None:
    edges = [header.get(f"{axis}vec") for axis in "abc"]
    if all(edges):
        return np.array([edges])
    bounds = [header.get(f"{axis}lo {axis}hi") for axis in "xyz"]
    if not any(bounds):
        return None
    lengths = np.diff([bound or [-0.5, 0.5] for bound in bounds]).T
    return tilted_cell(lengths, np.array([header.get("xy xz yz", [0, 0, 0])]))


def write_data(conformations: Conformations, file: TextIO) -> None:
    """Write one frame for `atom_style angle`, with one type of atom, bond and angle."""
    if len(conformations) != 1:
        raise ValueError(
            f"a LAMMPS data file holds one frame, not {len(conformations)}: "
            "choose one, as in conformations[0], or save a .lammpstrj"
        )
    after = conformations.successor.tolist()
    bonds = [(a + 1, b + 1) for a, b in enumerate(after) if a != b]
    angles = [(a, b, after[b - 1] + 1) for a, b in bonds if after[b - 1] + 1 != b]
    file.write(
        f"Bead-spring polymer written by linkml_utils\n\n"
        f"{len(after)} atoms\n{len(bonds)} bonds\n{len(angles)} angles\n\n"
        "1 atom types\n1 bond types\n1 angle types\n\n"
    )
    for axis, (low, high) in zip("xyz", roomy_box(conformations.xyz), strict=True):
        file.write(f"{low!r} {high!r} {axis}lo {axis}hi\n")
    file.write("\nMasses\n\n1 1.0\n\nAtoms # angle\n\n")
    file.writelines(atom_rows(conformations, "{id} {molecule} 1 {xyz}"))
    for name, groups in (("Bonds", bonds), ("Angles", angles)):
        if groups:
            file.write(f"\n{name}\n\n")
            for number, atoms in enumerate(groups, 1):
                print(number, 1, *atoms, file=file)
