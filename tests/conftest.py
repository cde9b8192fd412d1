import shutil
from pathlib import Path

import pytest

REAL = Path(__file__).resolve().parents[2] / "shared" / "real"


@pytest.fixture(scope="session")
def real():
    """The folder of other people's files, which are read in place."""
    if not REAL.is_dir():
        pytest.skip("the collection of other people's files, ../shared/real, is absent")
    return REAL


@pytest.fixture(scope="module")  # while it is open, its event loop keeps notebooks from running
def chromium():
    """The system's Chromium, or else the one that `make browser` fetched."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path)
