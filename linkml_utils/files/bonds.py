"""Find the chains among a file's atoms, from their bonds or their molecule ids."""

import numpy as np

from linkml_utils.conformations import step_lengths
from linkml_utils.files.frames import Frames, run_lengths


def bonded_chains(xyz: np.ndarray, ids: np.ndarray, bonds: np.ndarray) -> Frames:
    """Follow bonds, (bonds, 2) pairs of ids, through atoms at `xyz`, (atoms, 3).

    Chains come in the order of their lowest ids. An open one starts at the end with the lower id;
    a ring starts at its lowest id and goes on to that atom's lower neighbour.
    """
    position = dict(zip(ids.astype(int).tolist(), range(len(ids)), strict=True))
    neighbours: dict[int, set[int]] = {}
    for a, b in bonds.astype(int).tolist():
        if a == b or a not in position or b not in position:
            raise ValueError(f"the bond from {a} to {b} does not join two of the file's beads")
        neighbours.setdefault(a, set()).add(b)
        neighbours.setdefault(b, set()).add(a)
    for atom, bonded in neighbours.items():
        if len(bonded) > 2:
            raise ValueError(f"bead {atom} has {len(bonded)} bonds, but a chain cannot branch")

    unvisited = set(neighbours)

    def walk(atom: int) -> list[int]:
        path = []
        while ahead := neighbours[atom] & unvisited:
            atom = min(ahead)
            unvisited.remove(atom)
            path.append(atom)
        return path

    chains, rings = [], []
    for atom in sorted(neighbours):
        if atom in unvisited:
            unvisited.remove(atom)
            onward, back = walk(atom), walk(atom)
            chain = [*reversed(back), atom, *onward]
            chains.append(chain if chain[0] < chain[-1] else chain[::-1])
            rings.append(len(neighbours[chain[0]]) == 2)
    order = [position[atom] for chain in chains for atom in chain]
    sizes = tuple(len(chain) for chain in chains)
    notes = _left_out(len(ids) - len(order))
    return Frames(xyz[None, order], sizes, tuple(rings), notes, ordered=True)


def molecule_chains(xyz: np.ndarray, ids: np.ndarray, molecules: np.ndarray) -> Frames:
    """One chain per molecule id, in the order of the atoms' ids; both are (frames, atoms)."""
    order = np.lexsort((ids, molecules))
    molecules = np.take_along_axis(molecules, order, axis=1)
    if (molecules != molecules[0]).any():
        raise ValueError("the molecule ids change from frame to frame")
    sizes = np.array(run_lengths(molecules[0]))
    if sizes.max() == 1:
        raise ValueError("no two atoms share a molecule id, so there is no chain")
    kept = sizes > 1
    # Molecule 0 is the first chain to some people and the solvent to others.
    if molecules[0, 0] == 0 and kept[0] and kept[1:].any():
        steps = step_lengths(xyz[0, order[0]])
        within = np.diff(molecules[0]) == 0
        others = steps[sizes[0] :][within[sizes[0] :]]
        kept[0] = np.median(steps[: sizes[0] - 1]) <= 2 * np.median(others)
    order = order[:, np.repeat(kept, sizes)]
    in_order = order.shape == ids.shape and (order == np.arange(order.shape[1])).all()
    return Frames(
        xyz if in_order else np.take_along_axis(xyz, order[..., None], axis=1),
        tuple(sizes[kept].tolist()),
        notes=_left_out(molecules.shape[1] - order.shape[1]),
    )


def _left_out(count: int) -> tuple[str, ...]:
    return (f"left out {count} of the atoms, which belong to no chain",) if count else ()
