"""The option `--scheduler`."""

from collections.abc import Iterator
from contextlib import contextmanager

from linkml_utils.cores import core_count


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A context in which the Dask cluster at this address is joblib's back end."""
    import joblib

    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise RuntimeError("--scheduler needs Dask: run pip install 'dask[distributed]'") from error
    with Client(address) as client, joblib.parallel_config("dask"):
        # This waits out a batch queue, and fails at once if the workers lack the package.
        try:
            client.submit(core_count, 1).result()
        except (ImportError, RuntimeError) as error:
            raise RuntimeError(f"the cluster cannot run linkml_utils: {error}") from error
        try:
            yield
        except KilledWorker as error:
            raise RuntimeError("one task killed several workers: give them more memory") from error
