"""NumPy `.npy` arrays, (beads, 3) or (frames, beads, 3)."""

from collections.abc import Iterator
from tokenize import TokenError

import numpy as np

from linkml_utils.files.frames import CHUNK_BEADS, FilePath, Frames, check_size, unstack


def read_npy(path: FilePath, beads: tuple[int, ...] | None) -> Iterator[Frames]:
    array = _mapped(path)
    if array.dtype.kind not in "fiu" or array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise ValueError(
            "the array must hold real numbers, (beads, 3) or (frames, beads, 3), "
            f"not {array.dtype} {array.shape}"
        )
    if array.ndim == 3 or not beads:
        check_size(array.shape[-2], "the array")
        beads = (array.shape[-2],)
    return unstack(_rows(path), beads)


def _mapped(path: FilePath) -> np.ndarray:
    try:
        return np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, TokenError) as error:
        raise ValueError(f"the array is cut off or does not hold numbers ({error})") from error


def _rows(path: FilePath) -> Iterator[np.ndarray]:
    array = _mapped(path)
    beads = array.shape[1] if array.ndim == 3 else 1
    dtype = np.float32 if array.dtype.str[1:] == "f4" else np.float64
    step = max(1, CHUNK_BEADS // beads)
    for start in range(0, len(array), step):
        # A new mapping for each block lets the pages of the last one go.
        rows = np.array(_mapped(path)[start : start + step], dtype).reshape(-1, 3)
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            yield rows[: finite.argmin()]
            raise ValueError(
                f"{'frame' if array.ndim == 3 else 'row'} {start + finite.argmin() // beads} "
                "has a coordinate that is not finite"
            )
        yield rows
