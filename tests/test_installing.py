"""A lone notebook's Colab cell installs the package from a git URL, and that copy works."""

import json
import runpy
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

AFTERWARDS = """
import linkml_utils as lu
from linkml_utils import plots
from linkml_utils.store import Store

assert lu.__file__.startswith(sys.prefix), lu.__file__
assert len(lu.read(Store().root / "data" / "untying.npz"))
assert "<script>" in plots.rotatable(lu.closed_braid("3_1")).html
"""


@pytest.mark.slow
def test_colab_cell_installs_a_working_package(tmp_path):
    repository, environment, work = (tmp_path / name for name in ("a repository", "env", "work"))
    for folder in ("linkml_utils", "data"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, repository / folder, ignore=ignored)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "test"]):
        subprocess.run(git + command, check=True)

    # The new environment borrows this one's libraries, so that only the package is installed.
    venv.create(environment, symlinks=True)
    (libraries,) = environment.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    work.mkdir()

    def run(program, *arguments):
        command = [environment / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=work, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    cell = runpy.run_path(str(ROOT / "tools" / "set_address.py"))["colab_cell"](repository.as_uri())
    cell = cell.replace('"~/', f'"{tmp_path}/')
    run("python", "-c", "import sys; sys.modules['google.colab'] = sys\n" + cell + AFTERWARDS)

    run("linkml-utils", "simulate", "m5_2", "--samples", "1", "-o", "knot.xyz")
    for command in ("identify", "locate", "classify"):
        assert json.loads(run("linkml-utils", command, "knot.xyz", "--json"))["name"] == "m5_2"
