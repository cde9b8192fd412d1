"""The two kinds of row, and the clocks that fill them."""

import resource
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import linkml_utils as lu
from linkml_utils.topology import identity, naming, table

from .peers import ask

_LONG = 1.0  # seconds; a peer that takes longer over a batch is timed only once


@dataclass(frozen=True)
class Race:
    """Processor seconds per frame, or per whatever the table counts, for us and for a peer."""

    job: str
    input: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None  # for theirs / ours
    check: str = ""
    beads: int | None = None


@dataclass(frozen=True)
class Figure:
    """Any other measurement, with its target if it has one."""

    what: str
    value: float
    unit: str
    least: float | None = None
    most: float | None = None


def processor_time() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(
    work: Callable[[], Any], clock: Callable[[], float] = processor_time
) -> tuple[float, Any]:
    """Seconds and result, with every diagram that `identify` has named so far forgotten."""
    for memo in (identity._of_bytes, naming._name_signature, naming._spaces, table.sums_with):
        memo.cache_clear()
    for seen in identity._SEEN:
        seen.clear()
    began = clock()
    result = work()
    return clock() - began, result


def require(holds: Any, check: str) -> str:
    """The text of a check that holds. A row whose answers disagree ends the benchmark."""
    if not holds:
        raise SystemExit(f"the answers disagree: {check}")
    return check


def race(
    job: str,
    label: str,
    batches: Sequence[lu.Conformations],
    ours: Callable[[lu.Conformations], Any],
    peer: str = "",
    agree: Callable[[lu.Conformations, Any, Any], str] | None = None,
    *,
    target: float | None = None,
    most: int | None = None,
) -> Race:
    """The median time per frame over batches that are each used once, after one to warm up.

    Args:
        peer: A function of `peer_jobs`, which gets the first `most` frames of each batch.
        agree: Compares our answers and the peer's on one batch, through `require`.
    """
    warm, *batches = batches
    ours(warm)
    times = [timed(partial(ours, batch))[0] for batch in batches]
    mine, beads = median(times) / len(batches[0]), sum(warm.sizes)
    if not (peer and agree):
        return Race(job, label, mine, beads=beads)
    replies = [ask(peer, batches[0][:most])]
    if replies[0].seconds < _LONG:
        replies += [ask(peer, batch[:most]) for batch in batches[1:]]
    theirs = median(reply.seconds for reply in replies) / len(batches[0][:most])
    check = agree(batches[0][:most], ours(batches[0][:most]), replies[0].answers)
    return Race(job, label, mine, replies[0].package, theirs, target, check, beads)
