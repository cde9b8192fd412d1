"""Keeping the notebooks' long results, so that each is computed once for its parameters."""

import ast
import hashlib
import inspect
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files import read, read_record, save
from linkml_utils.simulation.model import PHYSICS

SCALES = ("quick", "book", "paper")
_GRID = 256  # shipped coordinates are multiples of 1/256 bead, which halves their files


@dataclass(frozen=True)
class Store:
    """A notebook's results: those the book ships in `data/`, and the reader's own in `.cache/`.

    Attributes:
        scale: "quick" computes everything and keeps nothing.
        recompute: Compute again, whatever is stored.
        root: The folder that holds `data/`, as seen from the notebooks.
    """

    scale: str = "book"
    recompute: bool = False
    root: Path = Path("..")

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise ValueError(f"scale must be one of {SCALES}, not {self.scale!r}")

    def pick(self, *, quick: Any, book: Any, paper: Any = None) -> Any:
        """The value for this scale; `paper` defaults to `book`."""
        values = {"quick": quick, "book": book, "paper": book if paper is None else paper}
        return values[self.scale]

    def get(
        self, label: str, make: Callable[..., Any], *args: Any, ship: bool = False, **options: Any
    ) -> Any:
        """`make(*args, **options)`, which returns conformations or a table, or its stored result.

        A stored result is used only if the arguments, the package's physics and, for a function
        written in the notebook, that function's own code are unchanged. Names that the function
        takes from the notebook are not watched, so pass it whatever may vary. With `ship`,
        `make refresh` puts the result in `data/`.
        """
        if self.scale == "quick":
            return make(*args, **options)
        call = {"function": make.__name__, "args": args, "options": options, "physics": PHYSICS}
        if not make.__module__.startswith("linkml_utils"):
            call["code"] = _digest(_words(make))
        call = json.loads(json.dumps(call, default=_plain, sort_keys=True))
        name = re.sub(r"[^\w-]+", "_", label)
        shipped = self.root / "data" / name
        own = self.root / ".cache" / "results" / f"{name}-{_digest([call, ship])}"
        if ship and self.scale == "book" and os.environ.get("LINKML_REFRESH"):
            own = shipped
        if not self.recompute:
            for stem in (shipped, own):
                if (found := _load(stem, call)) is not None:
                    return found

        began = time.perf_counter()
        result = make(*args, **options)
        record = {"call": call, "seconds": round(time.perf_counter() - began, 1)}
        record["cores"] = os.cpu_count()
        if isinstance(result, Conformations):
            if ship:
                result = replace(result, xyz=np.round(result.xyz * _GRID) / _GRID)
            save(result, own.with_suffix(".npz"), record=record)
        else:
            own.parent.mkdir(parents=True, exist_ok=True)
            partial = own.with_suffix(f".{os.getpid()}.part")
            partial.write_text(f"# {json.dumps(record)}\n{result.to_csv(index=False)}", "utf-8")
            partial.replace(own.with_suffix(".csv"))
        return _load(own, call)


def _words(function: Callable[..., Any]) -> list[str]:
    """A function's syntax tree, in a form that ignores layout, comments and Python's version."""
    source = inspect.getsource(function)
    tree = ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)
    return [
        type(node).__name__ + repr([v for _, v in ast.iter_fields(node) if _is_word(v)])
        for node in ast.walk(tree)
    ]


def _is_word(value: object) -> bool:
    return isinstance(value, str | int | float)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a stored call takes numbers, text and lists, not {type(value).__name__}")


def _load(stem: Path, call: dict[str, Any]) -> Any:
    if (path := stem.with_suffix(".npz")).exists() and read_record(path)["call"] == call:
        return read(path)
    if (path := stem.with_suffix(".csv")).exists():
        import pandas as pd

        with path.open(encoding="utf-8") as file:
            if json.loads(file.readline().removeprefix("#"))["call"] == call:
                return pd.read_csv(file)
    return None
