"""Periodic boxes, and making whole the chains that they split."""

from dataclasses import replace

import numpy as np

from linkml_utils.files.frames import Frames


def make_whole(frames: Frames) -> Frames:
    """Give every bond its shortest periodic image, as LAMMPS does.

    A frame in which a chain was split says nothing reliable about which image of each chain is
    meant, so there each is moved to the image whose centre is nearest to the first chain's.
    """
    if frames.cell is None or not any(frames.periodic):
        return frames
    cell, sizes = frames.cell, np.array(frames.sizes)
    if not np.linalg.det(cell).all():
        raise ValueError("the periodic box has no volume")
    inverse = np.linalg.inv(cell)

    def boxes(vectors: np.ndarray) -> np.ndarray:
        return np.rint(vectors @ inverse) * frames.periodic

    starts = np.cumsum(sizes) - sizes
    jumps = boxes(np.diff(frames.xyz, axis=1, prepend=frames.xyz[:, :1]))
    jumps[:, starts] = 0
    split = np.abs(jumps).sum(axis=(1, 2)) > 0
    if split.any():
        xyz = frames.xyz - np.cumsum(jumps, axis=1) @ cell
        centres = np.add.reduceat(xyz, starts, axis=1) / sizes[:, None]
        away = boxes(centres - centres[:, :1]) * split[:, None, None]
        xyz -= np.repeat(away, sizes, axis=1) @ cell
        note = "chains split by the periodic box were made whole"
        if len(sizes) > 1:
            note += " and moved to the image nearest to the first chain"
        frames = replace(frames, xyz=xyz, notes=(*frames.notes, note))
    if frames.rings:
        closing = boxes(frames.xyz[:, starts] - frames.xyz[:, starts + sizes - 1])
        if (winds := np.logical_and(closing.any(axis=(0, 2)), frames.rings)).any():
            raise ValueError(
                f"component {winds.argmax()} closes only through the periodic box: "
                "pass closed=False to read one period of it as an open chain"
            )
    return frames


def tilted_cell(lengths: np.ndarray, tilt: np.ndarray) -> np.ndarray:
    """Edge vectors, (frames, 3, 3), from LAMMPS's lengths and tilts xy, xz, yz, (frames, 3)."""
    cell = lengths[:, None, :] * np.eye(3)
    cell[:, [1, 2, 2], [0, 0, 1]] = tilt
    return cell


def roomy_box(xyz: np.ndarray) -> list[list[float]]:
    """Bounds along each axis of a cube so wide that the beads never meet their periodic images."""
    low, high = xyz.min(axis=(0, 1)).astype(float), xyz.max(axis=(0, 1)).astype(float)
    reach = np.ceil(2 * (high - low).max() + 10)
    return np.add.outer(np.rint((low + high) / 2), [-reach, reach]).tolist()
