"""Keeping the notebooks' long results, so that each is computed once for its parameters."""

import ast
import dis
import hashlib
import inspect
import json
import os
import re
import textwrap
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.cores import core_count, each
from linkml_utils.files import read, read_record, save
from linkml_utils.learning.samples import Samples
from linkml_utils.progress import progress_bar
from linkml_utils.simulation.model import PHYSICS
from linkml_utils.simulation.sampling import simulate

SCALES = ("quick", "book", "paper")
WEIGHTS_VERSION = 1
_GRID = 256  # shipped coordinates are multiples of 1/256 bead, which halves their files


@dataclass(frozen=True)
class Store:
    """A notebook's results: those the book ships in `data/`, and the reader's own in `.cache/`.

    Attributes:
        scale: "quick" computes everything and writes nothing.
        recompute: Compute each result again, once, whatever is stored.
        root: The folder that holds `data/`: that named by the environment's `LINKML_BOOK`, or
            else the one above the notebook's.
    """

    scale: str = "book"
    recompute: bool = False
    root: Path = field(default_factory=lambda: Path(os.environ.get("LINKML_BOOK", "..")))
    _unsaved: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    _saved: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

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
        """`make(*args, **options)`, which returns conformations, a table or weights,
        or its stored result.

        A stored result is used only if the arguments, the package's physics and, for a function
        written in the notebook, its code and the functions and constants that it uses are
        unchanged. Lists, arrays and other objects that it takes from the notebook are not watched.
        With `ship`, `make refresh` puts the result in `data/`.
        """
        call = {"function": make, "args": args, "options": options, "physics": PHYSICS}
        call = json.loads(json.dumps(call, default=_plain, sort_keys=True))
        key = _digest([call, ship])
        if self.scale == "quick":
            if key not in self._unsaved:
                self._unsaved[key] = make(*args, **options)
            return self._unsaved[key]
        name = re.sub(r"[^\w-]+", "_", label)
        shipped = self.root / "data" / name
        own = self.root / ".cache" / "results" / f"{name}-{key}"
        if ship and self.scale == "book" and os.environ.get("LINKML_REFRESH"):
            own = shipped
        earlier = () if self.recompute else (shipped, own)
        for stem in (own,) if key in self._saved else earlier:
            if (found := _load(stem, call)) is not None:
                return found

        began, worked = time.perf_counter(), time.process_time()
        result = make(*args, **options)
        record = {"call": call, "seconds": round(time.perf_counter() - began, 1)}
        record |= {"cores": os.cpu_count(), "core seconds": round(time.process_time() - worked, 1)}
        if isinstance(result, Conformations):
            if ship:
                result = replace(result, xyz=np.round(result.xyz * _GRID) / _GRID)
            save(result, own.with_suffix(".npz"), record=record)
        elif isinstance(result, dict):
            from safetensors.numpy import save as as_bytes

            metadata = {"version": str(WEIGHTS_VERSION), "record": json.dumps(record)}
            _write(own.with_suffix(".safetensors"), as_bytes(result, metadata))
        else:
            text = f"# {json.dumps(record)}\n{result.to_csv(index=False)}"
            _write(own.with_suffix(".csv"), text.encode())
        self._saved.add(key)
        return _load(own, call)

    def simulated(self, label: str, names: Sequence[str], **options: Any) -> Samples:
        """A class for each name, from `simulate(name, **options)`, each kept as it finishes."""

        def make(name: str) -> Conformations:
            return self.get(f"{label} {name}", simulate, name, progress=False, **options)

        # A class of 16 runs fills only one core, so the classes share this machine's among them.
        made = each(make, names, core_count(None))
        classes = {}
        with progress_bar(len(names), label, "class") as bar:
            for name, curves in zip(names, made, strict=True):
                classes[name] = curves
                bar.update()
        return Samples.of(classes)

    def sweep(
        self,
        label: str,
        measure: Callable[..., Any],
        settings: Sequence[Mapping[str, Any]],
        seeds: Iterable[int],
    ) -> Any:
        """The tables from `measure(seed=seed, **setting)`, joined, with those arguments as columns.

        The whole is shipped, and each point is kept as it finishes, so a stopped sweep resumes.
        """
        import pandas as pd

        def sweep(measure: Callable[..., Any], points: list[dict[str, Any]]) -> Any:
            tables = []
            with progress_bar(len(points), label, "point") as bar:
                for point in points:
                    tables.append(self.get("point", measure, **point).assign(**point))
                    bar.update()
            return pd.concat(tables)

        points = [{**setting, "seed": seed} for seed in seeds for setting in settings]
        return self.get(label, sweep, measure, points, ship=True)


def _words(function: Any, seen: set[str]) -> list[Any]:
    """A function's code, and the notebook's functions and constants that it uses.

    Layout, comments, docstrings and Python's version make no difference.
    """
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    definition = tree.body[0]
    if isinstance(definition, ast.FunctionDef) and ast.get_docstring(definition):
        del definition.body[0]
    words: list[Any] = []
    for node in ast.walk(tree):
        fields = [value for _, value in ast.iter_fields(node)]
        words += [type(node).__name__, *(v for v in fields if isinstance(v, str | int | float))]
    for name in sorted(_global_names(function.__code__) & function.__globals__.keys() - seen):
        seen.add(name)
        value = function.__globals__[name]
        if inspect.isfunction(value) and value.__module__ == function.__module__:
            words.append(_words(value, seen))
        elif isinstance(value, str | int | float | tuple | dict):
            words.append(json.dumps(value, default=_plain))
    return words


def _global_names(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(_global_names(c) for c in code.co_consts if isinstance(c, CodeType)))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if inspect.isfunction(value):
        if value.__module__.startswith("linkml_utils"):
            return value.__name__
        return f"{value.__name__} {_digest(_words(value, {value.__name__}))}"
    raise TypeError(
        f"a stored call takes numbers, text, lists and functions, not {type(value).__name__}"
    )


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.part")
    partial.write_bytes(content)
    partial.replace(path)


def _load(stem: Path, call: dict[str, Any]) -> Any:
    if (path := stem.with_suffix(".npz")).exists() and read_record(path)["call"] == call:
        return read(path)
    if (path := stem.with_suffix(".csv")).exists():
        import pandas as pd

        with path.open(encoding="utf-8") as file:
            if json.loads(file.readline().removeprefix("#"))["call"] == call:
                return pd.read_csv(file)
    if (path := stem.with_suffix(".safetensors")).exists():
        from safetensors import safe_open

        with safe_open(path, "numpy") as weights:
            if json.loads(weights.metadata()["record"])["call"] == call:
                return {name: weights.get_tensor(name) for name in weights.keys()}  # noqa: SIM118
    return None
