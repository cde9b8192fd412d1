"""A real Dask scheduler with worker processes of its own, and jobs that are cut short."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.command import main
from linkml_utils.simulation.shards import Shard

distributed = pytest.importorskip("distributed")

JOB = {"beads": 30, "samples": 400, "runs": 128, "warmup": 500, "every": 200, "starts": "one"}
WORDS = ["simulate", "3_1", "--quiet", *(f"--{key}={value}" for key, value in JOB.items())]


@pytest.fixture(scope="module")
def alone():
    """The job's result in one process. The kernels are then compiled before the workers ask."""
    return lu.simulate("3_1", cores=1, **JOB)


@pytest.fixture(scope="module")
def client(alone):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, cluster.get_client() as one:
        yield one


def same(ours, theirs):
    for field in ("xyz", "run", "start", "replaced"):
        np.testing.assert_array_equal(getattr(ours, field), getattr(theirs, field))


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_cluster_gives_the_answers_of_one_process(client, alone, monkeypatch):
    monkeypatch.setattr("linkml_utils.batches._PAIRS_PER_TASK", 200_000)
    link = {"beads": 20, "samples": 20, "warmup": 100}
    jobs = [
        lambda cores: lu.simulate("Hopf", cores=cores, **link).xyz.tolist(),
        lambda cores: lu.identify(lu.concatenate([alone, alone.mirror()] * 3), cores=cores),
        lambda cores: lu.locate(alone[:50], cores=cores),
        lambda cores: lu.writhe(alone, cores=cores).tolist(),
        lambda cores: lu.writhe_profile(alone.xyz, window=3, closed=False, cores=cores).tolist(),
    ]
    with joblib.parallel_config("dask"):
        for job in jobs:
            before, expected = tasks_done(client), job(1)
            assert tasks_done(client) == before
            assert job(None) == expected
            assert tasks_done(client) == before + 2


def test_an_error_on_a_worker_reaches_the_caller(client):
    with joblib.parallel_config("dask"), pytest.raises(ValueError, match="too few beads"):
        lu.simulate("3_1", beads=10, samples=17)


def test_a_simulation_inside_a_task_does_not_block_the_workers(client, alone):
    with joblib.parallel_config("dask"):
        results = joblib.Parallel(-1)(joblib.delayed(lu.simulate)("3_1", **JOB) for _ in range(2))
    same(results[1], alone)


def test_the_command_takes_a_scheduler(client, alone, tmp_path, capsys):
    path, cluster = str(tmp_path / "run.npz"), f"--scheduler={client.scheduler.address}"
    before = tasks_done(client)
    assert main([*WORDS, "-o", path, cluster]) == 0
    same(lu.read(path), alone)
    assert tasks_done(client) >= before + 8
    capsys.readouterr()
    assert main(["writhe", path, "--json", cluster]) == 0
    found = [json.loads(line)["writhe"] for line in capsys.readouterr().out.splitlines()]
    assert found == lu.writhe(alone).tolist()


def test_a_killed_worker_loses_nothing(client):
    job = JOB | {"runs": 64, "warmup": 300_000}

    def simulate():
        with joblib.parallel_config("dask"):
            return lu.simulate("3_1", **job)

    def busy():
        running = client.run(lambda dask_worker: dask_worker.state.executing_count)
        return [address for address, count in running.items() if count]

    processes = {nanny.worker_address: nanny.pid for nanny in client.cluster.workers.values()}
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(simulate)
        victim = until(busy)[0]
        os.kill(processes[victim], signal.SIGKILL)
        assert not result.done()
        same(result.result(120), lu.simulate("3_1", cores=1, **job))
    assert victim not in client.nthreads()
    client.wait_for_workers(2)


@pytest.fixture
def made(monkeypatch):
    """The first run of each shard that this process makes."""
    firsts, make = [], Shard.make

    def spy(shard, **options):
        firsts.append(shard.first)
        return make(shard, **options)

    monkeypatch.setattr(Shard, "make", spy)
    return firsts


@pytest.mark.parametrize("where", ["--cores=1", "--scheduler"])
def test_a_killed_job_resumes_from_its_shards(client, tmp_path, made, where):
    where += f"={client.scheduler.address}" * (where == "--scheduler")
    job, folder, output = JOB | {"warmup": 150_000}, tmp_path / "shards", tmp_path / "run.npz"
    words = [*WORDS, "--warmup=150000", f"--shards={folder}", f"--output={output}"]
    code = "import sys; from linkml_utils.command import main; sys.exit(main())"
    with subprocess.Popen([sys.executable, "-c", code, *words, where]) as child:
        until(lambda: list(folder.glob("*.npz")))
        child.kill()
    finished = {int(lu.read(path).run[0]) for path in folder.rglob("*.npz")}
    assert not output.exists() and 0 < len(finished) < 8

    assert main(words) == 0
    assert not finished & set(made) and finished | set(made) >= set(range(0, 128, 16))
    same(lu.read(output), lu.simulate("3_1", **job))


def test_only_whole_shards_of_the_same_job_are_reused(alone, tmp_path, made):
    lu.simulate("3_1", shards=tmp_path, **JOB)
    (cut,) = tmp_path.glob("*-32.npz")
    cut.write_bytes(cut.read_bytes()[:-100])
    made.clear()
    same(lu.simulate("3_1", shards=tmp_path, **JOB), alone)
    assert made == [32]
    for change in ({"seed": 1}, {"every": 201}, {"stiffness": 9}, {"samples": 528}):
        made.clear()
        lu.simulate("3_1", shards=tmp_path, **JOB | change)
        assert len(made) >= 8


def test_lost_samples_are_counted_again_on_resuming(tmp_path, made):
    hot = JOB | {"runs": 32, "samples": 64, "temperature": 5, "timestep": 0.01}
    hot |= {"warmup": 10_000}
    first = lu.simulate("3_1", shards=tmp_path, **hot)
    made.clear()
    same(lu.simulate("3_1", shards=tmp_path, **hot), first)
    assert first.replaced and not made


def test_a_kill_in_the_middle_of_a_write_leaves_nothing_that_looks_whole(tmp_path):
    code = f"""
import os, signal, linkml_utils as lu
from linkml_utils.files import saving

def first_frame_only(curves, file):
    saving.write_xyz(curves[0], file)
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)

saving.TEXT_WRITERS[".xyz"] = first_frame_only
lu.save(lu.closed_braid("3_1")[[0, 0]], {str(tmp_path / "run.xyz")!r})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["unfinished"]


def test_without_dask_the_option_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["identify", "any.xyz", "--scheduler=tcp://127.0.0.1:1"]) == 1
    assert "pip install" in capsys.readouterr().err
