"""Per-frame answers, worked out a batch of frames at a time on several cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from linkml_utils.conformations import Conformations
from linkml_utils.cores import core_count
from linkml_utils.progress import progress_bar

Answer = TypeVar("Answer")


def answers(
    work: Callable[[Conformations], list[Answer]],
    curves: Conformations,
    beads: int,
    task: str,
    cores: int | None,
    progress: bool,
) -> list[Answer]:
    """Apply `work` to batches of about this many beads, and join the results in order."""
    size = max(1, beads // sum(curves.sizes))
    if cores is not None:
        core_count(cores)  # a bad count is refused even where one batch would not need it
    if len(curves) <= size:
        return work(curves)
    found: list[Answer] = []
    with (
        progress_bar(len(curves), task, "frame", progress) as bar,
        ThreadPoolExecutor(core_count(cores)) as pool,
    ):
        # An interrupt cancels the batches that `map` has not yet begun.
        for batch in pool.map(lambda at: work(curves[at : at + size]), range(0, len(curves), size)):
            found += batch
            bar.update(len(batch))
    return found
