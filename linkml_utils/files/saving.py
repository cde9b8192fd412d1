"""Write conformations in the format that a path's extension names."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from linkml_utils.conformations import Curves, as_conformations
from linkml_utils.files.dataset import write_dataset
from linkml_utils.files.frames import FilePath
from linkml_utils.files.lammps_data import write_data
from linkml_utils.files.lammps_dump import write_dump
from linkml_utils.files.xyz import write_xyz

TEXT_WRITERS = {".data": write_data, ".lammpstrj": write_dump, ".xyz": write_xyz}


def format_of(path: FilePath) -> str:
    """The path's extension, if `save` can write it."""
    if (suffix := Path(path).suffix.lower()) not in (".npz", *TEXT_WRITERS):
        raise ValueError(f"{path}: the name must end in .npz, {', '.join(TEXT_WRITERS)}")
    return suffix


def save(
    conformations: Curves,
    path: FilePath,
    *,
    closed: bool | None = None,
    record: dict[str, Any] | None = None,
) -> None:
    """Write conformations to `path`, which appears, or is replaced, only once it is complete.

    Args:
        path: Ends in `.npz` for a data set that keeps every field, `.data` for one frame as a
            LAMMPS data file, `.lammpstrj` for a LAMMPS dump or `.xyz` for extended XYZ.
            Missing folders are made.
        closed: Whether a bare array holds rings or open chains.
        record: For a data set, anything that JSON can hold, such as the parameters, seed and
            cost. `read_record` gives it back.
    """
    path, suffix = Path(path), format_of(path)
    conformations = as_conformations(conformations, closed)
    if suffix != ".npz":
        if record is not None:
            raise ValueError(f"{path}: only a .npz data set can hold a record")
        if not len(conformations):
            raise ValueError(f"{path}: there are no frames to write")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder, "unfinished")  # a kill leaves it behind, so it has no real name
        if suffix == ".npz":
            with draft.open("wb") as archive:
                write_dataset(conformations, archive, record)
        else:
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                TEXT_WRITERS[suffix](conformations, file)
        draft.replace(path)
