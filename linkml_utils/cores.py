"""Spreading work over the processor's cores, or over a cluster that is joblib's back end."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _available() -> int:
    import joblib

    return int(joblib.cpu_count())  # unlike os.cpu_count, it knows a container's quota


def core_count(cores: int | None) -> int:
    """The number of this machine's cores to use: all of them if `cores` is None."""
    if cores is not None and cores < 1:
        raise ValueError(f"cores must be at least 1, or None for all, not {cores}")
    return _available() if cores is None else cores


def cluster(cores: int | None) -> Any:
    """joblib's Dask back end if it is the active one and `cores` is left open, or else None."""
    if cores is not None or "distributed" not in sys.modules:
        return None
    from joblib.parallel import get_active_backend

    backend = get_active_backend()[0]
    return backend if type(backend).__name__ == "DaskDistributedBackend" else None


def each(
    work: Callable[[Item], Result], items: Sequence[Item], cores: int | None
) -> Generator[Result, None, None]:
    """`map(work, items)` in parallel. Closing it cancels the items that have not yet begun."""
    if cores is not None:
        core_count(cores)  # a bad count is refused even where one item would not need it
    if backend := cluster(cores):
        # Not through joblib.Parallel, which loses a large argument with the worker that holds it,
        # waits for ever on a task that kills its workers, and bypasses a cluster of one.
        futures = deque(backend.client.submit(partial(work, item), pure=False) for item in items)
        try:
            with backend.retrieval_context():
                while futures:
                    yield futures.popleft().result()
        finally:
            futures.clear()  # Dask forgets a task that nothing refers to
    elif len(items) < 2 or core_count(cores) == 1:
        yield from map(work, items)
    else:
        # joblib's own threads are polled every 10 ms, which is longer than many whole calls, and
        # numba's pool aborts in a forked process such as a data loader's.
        pool = ThreadPoolExecutor(core_count(cores))
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def share(work: Callable[[int, int], None], cores: int | None, most: int) -> None:
    """Call `work(part, parts)` on each core of this machine, but in at most `most` parts."""
    parts = min(core_count(cores), most) if most > 1 else 1
    list(each(lambda part: work(part, parts), range(parts), parts))
