"""Conformations with class labels, and the two ways in which the book divides them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linkml_utils.conformations import Conformations, concatenate
from linkml_utils.shapes import renumbered, rotated


@dataclass(frozen=True, eq=False)
class Samples:
    """Frames of several classes. Indexing selects frames.

    Attributes:
        curves: All the frames.
        label: (frames,): each frame's index into `names`.
        run: (frames,): its independent run, numbered across all classes.
        names: The classes.
    """

    curves: Conformations
    label: np.ndarray
    run: np.ndarray
    names: tuple[str, ...]

    @classmethod
    def of(cls, classes: Mapping[str, Conformations]) -> "Samples":
        """From each class's conformations, simulated apart from the other classes'."""
        runs, first = [], 0
        for curves in classes.values():
            runs.append(first + _runs(curves))
            first = runs[-1].max() + 1
        label = np.repeat(np.arange(len(classes)), [len(curves) for curves in classes.values()])
        return cls(concatenate(list(classes.values())), label, np.concatenate(runs), tuple(classes))

    @classmethod
    def named(cls, curves: Conformations, names: Sequence[str]) -> "Samples":
        """From frames and a name for each. A run may change its class as it goes."""
        if len(names) != len(curves):
            raise ValueError(f"there are {len(names)} names for {len(curves)} frames")
        classes, label = np.unique(names, return_inverse=True)
        return cls(curves, label, _runs(curves), tuple(classes.tolist()))

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, frames: Any) -> "Samples":
        frames = np.atleast_1d(np.arange(len(self))[frames])
        return Samples(self.curves[frames], self.label[frames], self.run[frames], self.names)

    def __repr__(self) -> str:
        return f"Samples(frames={len(self)}, runs={len(np.unique(self.run))}, names={self.names})"

    @property
    def name(self) -> np.ndarray:
        """Each frame's class name."""
        return np.array(self.names)[self.label]

    def examples(
        self, view: Callable[[Conformations], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """A network's inputs, `view(curves)`, and their labels."""
        return view(self.curves), self.label

    def copies(self, count: int | None = None, seed: int = 0) -> "Samples":
        """`count` frames of each class, or all, each turned and numbered from a bead at random.

        Frames are taken evenly through the class, and more than once if it has too few.
        """
        chosen = self
        if count is not None:
            groups = (np.flatnonzero(self.label == k) for k in np.unique(self.label))
            chosen = self[np.concatenate([g[np.arange(count) * len(g) // count] for g in groups])]
        rng = np.random.default_rng(seed)
        return replace(chosen, curves=rotated(renumbered(chosen.curves, rng), rng))

    def only(self, *names: str) -> "Samples":
        """The frames of these classes, labelled 0, 1, ... in the order given."""
        chosen = self[np.isin(self.label, [self.names.index(name) for name in names])]
        label = np.array([names.index(name) for name in chosen.name], int)
        return replace(chosen, label=label, names=names)

    def split(self, shares: Sequence[float], seed: int = 0) -> list["Samples"]:
        """Deal out each class's runs in these proportions, never parting the frames of a run.

        A run that changes its class counts under its first.
        """
        rng = np.random.default_rng(seed)
        dealt: list[list[int]] = [[] for _ in shares]
        every, first = np.unique(self.run, return_index=True)
        for label in np.unique(self.label[first]):
            runs = rng.permutation(every[self.label[first] == label])
            if len(runs) < len(shares):
                name = self.names[label]
                raise ValueError(f"{name} has {len(runs)} runs, too few for {len(shares)} parts")
            counts = np.maximum(1, np.rint(len(runs) * np.divide(shares, sum(shares)))).astype(int)
            while excess := counts.sum() - len(runs):
                counts[counts.argmax()] -= np.sign(excess)
            for part, hand in zip(dealt, np.split(runs, np.cumsum(counts)[:-1]), strict=True):
                part.extend(hand)
        return [self[np.isin(self.run, part)] for part in dealt]

    def matched(self, values: np.ndarray, width: float, seed: int = 0) -> "Samples":
        """The largest subset in which all classes have the same histogram of `values`.

        `values` is (frames,), or (frames, k) to match a joint histogram. Bins have the given width,
        and no frame is used twice.
        """
        rng = np.random.default_rng(seed)
        _, bins = np.unique(np.floor(values / width), axis=0, return_inverse=True)
        bins, kept = bins.ravel(), []
        for each in np.unique(bins):
            groups = [
                np.flatnonzero((bins == each) & (self.label == k)) for k in range(len(self.names))
            ]
            kept += [rng.permutation(group)[: min(map(len, groups))] for group in groups]
        return self[np.sort(np.concatenate(kept))]


def _runs(curves: Conformations) -> np.ndarray:
    """Each frame's run, numbered from 0."""
    if curves.run is None or not len(curves):
        raise ValueError(
            "a class has no frames that say which run they came from, so it cannot be split "
            "safely: give the frames run= numbers, one for each independent simulation"
        )
    return np.unique(curves.run, return_inverse=True)[1]
