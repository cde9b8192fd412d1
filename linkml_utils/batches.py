"""Per-frame answers, worked out a batch of frames at a time."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from linkml_utils.conformations import Conformations, Curves, as_conformations
from linkml_utils.cores import cluster, each
from linkml_utils.progress import progress_bar

Answer = TypeVar("Answer")
Measure = TypeVar("Measure", bound=Callable[..., np.ndarray])

_PAIRS_PER_TASK = 20_000_000  # of bonds; less is not worth sending to another machine


def _batches(curves: Conformations, frames: int) -> list[Conformations]:
    size = max(1, frames)
    if len(curves) <= size:
        return [curves]
    return [curves[at : at + size] for at in range(0, len(curves), size)]


def answers(
    work: Callable[[Conformations], list[Answer]],
    curves: Conformations,
    beads: int,
    task: str,
    cores: int | None,
    progress: bool,
) -> list[Answer]:
    """Apply `work` to batches of about this many beads, and join the results in order."""
    batches = _batches(curves, beads // sum(curves.sizes))
    if len(batches) == 1:  # not worth setting up a progress bar
        return next(each(work, batches, cores))
    found: list[Answer] = []
    with progress_bar(len(curves), task, "frame", progress) as bar:
        for batch in each(work, batches, cores):
            found += batch
            bar.update(len(batch))
    return found


def distributable(measure: Measure) -> Measure:
    """Let a sum over pairs of bonds, which shares out local cores itself, also use a cluster."""

    @wraps(measure)
    def spread(curves: Curves, *arguments: Any, **options: Any) -> np.ndarray:
        if not cluster(options.get("cores")):
            return measure(curves, *arguments, **options)
        curves = as_conformations(curves, options.get("closed"))
        batches = _batches(curves, _PAIRS_PER_TASK // sum(curves.sizes) ** 2)
        local = options | {"cores": 1}
        parts = each(lambda batch: spread(batch, *arguments, **local), batches, None)
        return np.concatenate(list(parts))

    return cast(Measure, spread)
