import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open

import linkml_utils as lu
from linkml_utils import store as module
from linkml_utils.files import read_record
from linkml_utils.store import Store

calls = []


def table(size):
    calls.append(size)
    return pd.DataFrame({"name": ["3_1"] * size, "value": np.arange(size) / 3})


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    calls.clear()
    monkeypatch.delenv("LINKML_REFRESH", raising=False)


def test_a_result_is_computed_once_for_its_parameters(tmp_path):
    store = Store(root=tmp_path)
    results = [store.get("sweep", table, size=size) for size in (2, 3, 2, np.int64(3))]
    assert calls == [2, 3]
    pd.testing.assert_frame_equal(results[3], table(3))


def test_new_physics_new_code_and_recompute_each_compute_again(tmp_path, monkeypatch):
    def edited(size):
        calls.append(-size)
        return pd.DataFrame({"name": ["3_1"] * size, "value": np.arange(size) / 4})

    edited.__name__ = "table"
    Store(root=tmp_path).get("sweep", table, 2)
    Store(root=tmp_path).get("sweep", edited, 2)
    Store(recompute=True, root=tmp_path).get("sweep", table, 2)
    monkeypatch.setattr(module, "PHYSICS", module.PHYSICS + 1)
    Store(root=tmp_path).get("sweep", table, 2)
    assert calls == [2, -2, 2, 2]


def test_a_stopped_sweep_resumes(tmp_path):
    def measure(seed, size):
        if len(calls) == 3:
            calls.append("stopped")
            raise KeyboardInterrupt
        return table(size)

    arguments = "sweep", measure, [{"size": 1}, {"size": 2}], (7, 8)
    with pytest.raises(KeyboardInterrupt):
        Store(root=tmp_path).sweep(*arguments)
    result = Store(root=tmp_path).sweep(*arguments)
    assert calls == [1, 2, 1, "stopped", 2]
    assert result["seed"].tolist() == [7, 7, 7, 8, 8, 8]
    assert result["size"].tolist() == [1, 2, 2] * 2


DIVISOR = 3


def divided(value):
    return value / DIVISOR


def test_a_constant_behind_another_function_is_watched(tmp_path, monkeypatch):
    def make():
        return pd.DataFrame({"value": [divided(k) for k in (12,)]})

    assert Store(root=tmp_path).get("share", make)["value"][0] == 4
    monkeypatch.setitem(globals(), "DIVISOR", 6)
    assert Store(root=tmp_path).get("share", make)["value"][0] == 2


def test_only_a_refresh_writes_to_data_and_quick_reads_nothing(tmp_path, monkeypatch):
    Store(root=tmp_path).get("sweep", table, 1, ship=True)
    assert not (tmp_path / "data").exists()
    monkeypatch.setenv("LINKML_REFRESH", "1")
    Store(root=tmp_path).get("sweep", table, 2, ship=True)
    monkeypatch.delenv("LINKML_REFRESH")
    for scale, size in (("book", 2), ("book", 3), ("quick", 2)):
        assert len(Store(scale, root=tmp_path).get("sweep", table, size, ship=True)) == size
    assert calls == [1, 2, 3, 2]
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["sweep.csv"]


@pytest.mark.parametrize("options", [{"recompute": True}, {"scale": "quick"}])
def test_a_result_asked_for_twice_is_made_again_only_once(tmp_path, options):
    Store(root=tmp_path).get("sweep", table, 2)
    store = Store(root=tmp_path, **options)
    assert [len(store.get("sweep", table, 2)) for _ in range(2)] == [2, 2]
    assert calls == [2, 2]


def test_conformations_come_back_as_they_were_made(tmp_path):
    options = {"beads": 20, "samples": 2, "starts": "one", "warmup": 100}
    stored = Store(root=tmp_path).get("../Hopf 2^2_1", lu.simulate, "Hopf", **options)
    np.testing.assert_array_equal(stored.xyz, lu.simulate("Hopf", **options).xyz)
    (path,) = (tmp_path / ".cache" / "results").iterdir()
    assert read_record(path)["call"]["options"] == options


def test_the_shipped_data_are_current_and_small():
    files = list(Path(__file__).parents[1].glob("data/*"))
    assert 0 < sum(path.stat().st_size for path in files) < 25e6
    for path in files:
        if path.suffix == ".csv":
            record = json.loads(path.read_text().splitlines()[0].removeprefix("#"))
        elif path.suffix == ".safetensors":
            with safe_open(path, "numpy") as weights:
                record = json.loads(weights.metadata()["record"])
        else:
            record = read_record(path)
        assert record["call"]["physics"] == module.PHYSICS, path.name
