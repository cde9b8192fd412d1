"""Asking the peers, which run `peer_jobs.py` in an environment of their own."""

import os
import pickle
import subprocess
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import linkml_utils as lu

PYTHON = Path(__file__).parents[2] / ".venv-peers" / "bin" / "python"


class Reply(NamedTuple):
    package: str
    seconds: float
    answers: Any


@cache
def _process() -> Any:
    if not PYTHON.exists():
        raise SystemExit("the peers are not installed: run make bench")
    return subprocess.Popen(
        [PYTHON, "-P", Path(__file__).with_name("peer_jobs.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"NUMBA_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )


def ask(job: str, given: lu.Conformations | Path) -> Reply:
    process = _process()
    arguments = [str(given)] if isinstance(given, Path) else [given.xyz, given.sizes, given.closed]
    pickle.dump((job, *arguments), process.stdin)
    process.stdin.flush()
    return Reply(*pickle.load(process.stdout))
