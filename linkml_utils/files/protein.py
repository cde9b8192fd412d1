"""Protein backbones from PDB and mmCIF files: one bead for each residue's alpha carbon."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from linkml_utils.conformations import step_lengths
from linkml_utils.files.frames import Frames
from linkml_utils.files.text import is_number

# Consecutive alpha carbons are 3.8 Å apart, so a longer step means that residues are missing.
LONGEST_STEP = 4.5


def read_protein(text: str, mmcif: bool, chain: str | Sequence[str] | None) -> Iterator[Frames]:
    """One frame for each model, with one open component for each chain."""
    import gemmi

    try:
        if mmcif:
            structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        else:
            _check_atoms(text)
            structure = gemmi.read_pdb_string(text)
    except (RuntimeError, ValueError) as error:
        raise ValueError(
            str(error).replace("string:", "line ").replace("data:", "line ")
        ) from error
    structure.merge_chain_parts()
    ended = re.search(r"^END", text[-1000:], re.MULTILINE | re.IGNORECASE)
    for model in structure:
        backbones = {part.name: beads for part in model if len(beads := _backbone(part)) > 1}
        if not backbones:
            raise ValueError(f"model {model.num} has no protein chain with two alpha carbons")
        names = list(backbones) if chain is None else [chain] if isinstance(chain, str) else chain
        if not names or not set(names) <= set(backbones):
            raise ValueError(f"there is no protein chain {chain!r}, only {list(backbones)}")
        notes = [f"the components are chains {', '.join(names)}"] if len(names) > 1 else []
        if not (mmcif or ended):
            notes.append("the file has no END record, so it may be cut off")
        parts = []
        for name in names:
            residues = list(backbones[name])
            parts.append(np.array(list(backbones[name].values())))
            if residues[0] != "1":
                notes.append(f"chain {name} begins at residue {residues[0]}")
            notes += [
                f"chain {name} has a gap between residues {residues[i]} and {residues[i + 1]}, "
                "bridged by a straight bond"
                for i in np.flatnonzero(step_lengths(parts[-1]) > LONGEST_STEP)
            ]
        sizes = tuple(len(part) for part in parts)
        rings = (False,) * len(parts)
        yield Frames(np.concatenate(parts)[None], sizes, rings, tuple(notes), ordered=True)


def _check_atoms(text: str) -> None:
    """gemmi reads a damaged coordinate as far as it can, so look at each one first."""
    for number, line in enumerate(text.splitlines(), 1):
        if line[:6].upper().startswith(("ATOM ", "HETATM")) and (
            len(line) < 54 or not all(is_number(line[i : i + 8]) for i in (30, 38, 46))
        ):
            raise ValueError(f"line {number}: no coordinates in columns 31 to 54")


def _backbone(chain: Any) -> dict[str, list[float]]:
    """Each residue's alpha carbon by its number, at the best occupied of its locations."""
    import gemmi

    best: dict[str, Any] = {}
    previous = None
    for residue in chain:
        atoms = [atom for atom in residue if atom.name == "CA"]
        if not atoms or residue.name == "CA":  # a calcium ion has the same name
            continue
        atom = max(atoms, key=lambda atom: atom.occ)
        if residue.entity_type == gemmi.EntityType.NonPolymer or (
            residue.het_flag == "H"
            and residue.entity_type != gemmi.EntityType.Polymer
            and previous is not None
            and atom.pos.dist(previous.pos) > LONGEST_STEP
            and residue.name != "MSE"
        ):
            continue  # a ligand, not a modified residue of the chain
        number = str(residue.seqid)
        if number not in best or atom.occ > best[number].occ:
            best[number] = previous = atom
    return {number: atom.pos.tolist() for number, atom in best.items()}
