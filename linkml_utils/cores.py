"""Sharing a compiled kernel's work among the processor's cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


@cache
def _available() -> int:
    import joblib

    return int(joblib.cpu_count())  # unlike os.cpu_count, it knows a container's quota


def core_count(cores: int | None) -> int:
    """The number of cores to use: all of them if `cores` is None."""
    if cores is not None and cores < 1:
        raise ValueError(f"cores must be at least 1, or None for all, not {cores}")
    return _available() if cores is None else cores


def share(work: Callable[[int, int], None], cores: int | None, most: int) -> None:
    """Call `work(part, parts)` once per core, but in at most `most` parts.

    Plain threads, because numba's own pool aborts in a forked process such as a data loader's.
    """
    parts = min(core_count(cores), most) if most > 1 else 1
    if parts == 1:
        work(0, 1)
        return
    with ThreadPoolExecutor(parts) as pool:
        list(pool.map(work, range(parts), [parts] * parts))
