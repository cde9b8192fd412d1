"""The project's own data sets: `.npz` archives of plain arrays and one JSON text."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files.frames import FilePath, naming

VERSION = 1


def write_dataset(
    conformations: Conformations, file: BinaryIO, record: dict[str, Any] | None
) -> None:
    about = {
        "version": VERSION,
        "sizes": conformations.sizes,
        "closed": conformations.rings,
        "replaced": int(conformations.replaced),
        "guessed": bool(conformations.guessed),
        "notes": conformations.notes,
        "record": record or {},
    }
    arrays: dict[str, Any] = {"linkml_utils": json.dumps(about, default=_plain)}
    for name in ("xyz", "run", "start"):
        if (array := getattr(conformations, name)) is not None:
            if array.dtype.hasobject:
                raise ValueError(f"{name} must hold numbers or text, not Python objects")
            arrays[name] = array
    np.savez_compressed(file, **arrays)


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a record must be JSON, which has no {type(value).__name__}")


def read_dataset(path: FilePath) -> Conformations:
    with _opened(path) as (archive, about):
        return Conformations(
            archive["xyz"],
            tuple(about["sizes"]),
            tuple(about["closed"]),
            run=archive.get("run"),
            start=archive.get("start"),
            replaced=about["replaced"],
            guessed=about["guessed"],
            notes=tuple(about["notes"]),
        )


def read_record(path: FilePath) -> dict[str, Any]:
    """The `record` that a data set was saved with, or `{}`. The coordinates are not loaded."""
    with naming(path), _opened(path) as (_, about):
        return dict(about["record"])


@contextmanager
def _opened(path: FilePath) -> Iterator[tuple[Any, dict[str, Any]]]:
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                yield archive, _about(archive)
        except (BadZipFile, zlib.error, EOFError, OSError, KeyError, TypeError) as error:
            raise ValueError(f"the data set is damaged or cut off ({error})") from error


def _about(archive: Any) -> dict[str, Any]:
    if "linkml_utils" not in archive:
        raise ValueError(
            "this archive is not a linkml_utils data set; "
            "save its coordinates as a .npy array or a text table"
        )
    about = json.loads(archive["linkml_utils"].item())
    if about["version"] > VERSION:
        raise ValueError(
            f"the data set has format version {about['version']} and this release reads "
            f"up to {VERSION}: update linkml_utils"
        )
    return about
