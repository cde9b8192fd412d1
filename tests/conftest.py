from pathlib import Path

import pytest

REAL = Path(__file__).resolve().parents[2] / "shared" / "real"


@pytest.fixture(scope="session")
def real():
    """The folder of other people's files, which are read in place."""
    if not REAL.is_dir():
        pytest.skip("the collection of other people's files, ../shared/real, is absent")
    return REAL
