"""Break a copy of the package, and a chapter's own assertions must turn nbval red."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# The file, its sound and its broken text, the chapter, and the start of the check that must fail.
BREAKAGES = {
    "flipped writhe": (
        *("writhe.py", "real(0.5 / math.pi)", "real(-0.5 / math.pi)"),
        *("04_writhe", "np.testing.assert_allclose(exact, matrix"),
    ),
    "shuffled labels": (
        "learning/samples.py",
        "view(self.curves), self.label",
        "view(self.curves), np.random.default_rng(0).permutation(self.label)",
        *("14_your_own_data", 'assert scores["network on the matrix"].low'),
    ),
    "weakened excluded volume": (
        *("simulation/dynamics.py", "* (dt / keep) * apart", "* (dt / keep / 10) * apart"),
        *("02_running_lammps", 'assert (distance[["numba"'),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("breakage", BREAKAGES)
def test_nbval_goes_red(tmp_path, breakage):
    file, sound, broken, chapter, check = BREAKAGES[breakage]
    shutil.copytree(ROOT / "linkml_utils", tmp_path / "linkml_utils")  # with its compiled kernels
    source = tmp_path / "linkml_utils" / file
    text = source.read_text(encoding="utf-8")
    assert text.count(sound) == 1
    source.write_text(text.replace(sound, broken), encoding="utf-8")

    # Its results are cached in the temporary folder, where they can never reach the book.
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "LINKML_BOOK": str(tmp_path)}
    notebook = shutil.copy(ROOT / "notebooks" / f"{chapter}.ipynb", tmp_path)
    command = [sys.executable, "-m", "pytest", "-x", "--nbval-lax", "--nbval-current-env", notebook]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "AssertionError" in done.stdout and check in done.stdout
