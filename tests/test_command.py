"""The command line, used as a person would use it."""

import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.command import main

ANGLE = np.linspace(0, 2 * np.pi, 30, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLE), np.sin(ANGLE), 0 * ANGLE]
TREFOIL = lu.closed_braid("3_1")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lu.save(lu.concatenate([TREFOIL, TREFOIL.mirror()]), "knots.xyz")

    def command(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        lines = out.splitlines()
        messages = [line for line in err.splitlines() if "compiling" not in line]
        return status, list(map(json.loads, lines)) if "--json" in words else lines, messages

    return command


def test_the_table_and_json_tell_the_same(run):
    status, table, messages = run("identify", "knots.xyz")
    assert (status, messages) == (0, [])
    assert table[2].split() == ["knots.xyz", "1", "0", "ring", "m3_1", "3", "-"]
    records = run("identify", "knots.xyz", "--json")[1]
    assert [(r["file"], r["frame"], r["name"], r["certain"]) for r in records] == [
        ("knots.xyz", 0, "3_1", True),
        ("knots.xyz", 1, "m3_1", True),
    ]


def test_locate_and_writhe_give_the_packages_answers(run):
    np.savetxt("circle", CIRCLE)
    first, _, plain = run("locate", "knots.xyz", "circle", "--json")[1]
    (arc,) = lu.locate(TREFOIL)
    assert (first["start"], first["end"], first["length"]) == (arc.start, arc.end, arc.length)
    assert (plain["name"], plain["start"]) == ("0_1", None)
    writhes = [record["writhe"] for record in run("writhe", "knots.xyz", "--json")[1]]
    assert writhes == pytest.approx(lu.writhe(TREFOIL) * [1, -1])


def test_files_make_one_link_only_on_request(run):
    np.savetxt("a", CIRCLE)
    np.savetxt("b", CIRCLE[:, [0, 2, 1]] + [1, 0, 0])
    assert [r["name"] for r in run("identify", "a", "b", "--json")[1]] == ["0_1", "0_1"]
    (link,) = run("identify", "a", "b", "--link", "--json")[1]
    (sums,) = run("writhe", "a", "b", "--link", "--json")[1]
    assert link["name"] == "2^2_1"
    assert sums["linking_numbers"] == pytest.approx(link["linking_numbers"])


def test_many_chains_give_knots_and_linked_pairs(run):
    whitehead = [ring[0] + [0, 0, 50] for ring in lu.closed_braid("Whitehead").components]
    rings = [*(CIRCLE * k - 50 for k in (1, 2, 3, 4)), *whitehead, TREFOIL.xyz[0]]
    lu.save(lu.Conformations(np.vstack(rings), tuple(map(len, rings))), "melt.data")
    records = run("identify", "melt.data", "--json")[1]
    assert len(records) == 8
    knotted = [(r["components"], r["name"]) for r in records if r["name"] != "0_1"]
    assert knotted == [([6], "3_1"), ([4, 5], "5^2_1")]
    (whole,) = run("identify", "melt.data", "--chains", "together", "--json")[1]
    assert whole["name"] == "3_1U5^2_1" + "U0_1" * 4


def test_a_real_melt(run, real):
    path = real / "TEPPP/20_input.read_data"
    status, records, _ = run("identify", path, "--json")
    pairs = np.transpose(np.triu_indices(100, 1))[
        np.abs(lu.linking_number(lu.read(path))[0]) >= 0.5
    ]
    assert status == 0 and len(pairs)
    assert [r["components"] for r in records] == [[k] for k in range(100)] + pairs.tolist()


def test_a_guess_is_reported_only_where_it_matters(run):
    steps = np.random.default_rng(0).normal(size=(100, 80, 3))
    walks = np.cumsum(steps + [0, 0, 0.1], axis=1)
    both = zip(walks, *(lu.identify(walks, closed=ends) for ends in (True, False)), strict=True)
    np.save("walk", next(walk for walk, ring, chain in both if ring.name != chain.name))
    np.save("circle", CIRCLE)
    _, table, (note,) = run("identify", "walk.npy", "circle.npy")
    assert "open (guessed)" in table[1] and "by closure" in table[1]
    assert "ring (guessed)" in table[2]
    assert note.startswith("note: walk.npy") and "--closed or --open" in note
    assert (
        run("identify", "walk.npy", "--open")[2] == run("identify", "walk.npy", "--quiet")[2] == []
    )
    (record,) = run("identify", "walk.npy", "--closures", 40, "--json")[1]
    assert record["closure"] and sum(record["shares"].values()) == pytest.approx(1)


def test_a_gap_is_noted(run):
    np.savetxt("gap", np.delete(CIRCLE, range(5, 9), axis=0))
    assert "1 gap" in run("identify", "gap", "--closed")[2][0]


def test_broken_files_get_a_line_each_and_the_rest_their_answers(run):
    Path("cut.xyz").write_text("\n".join(Path("knots.xyz").read_text().splitlines()[:-3]) + "\n")
    np.savetxt("stack", np.vstack([CIRCLE + 9 * k for k in range(4)]))
    status, records, errors = run("identify", "absent", "cut.xyz", "stack", "knots.xyz", "--json")
    assert status == 1
    assert [record["file"] for record in records] == ["cut.xyz", "knots.xyz", "knots.xyz"]
    assert [error.split(": ")[1] for error in errors] == ["absent", "cut.xyz", "stack"]
    assert "cut off" in errors[1] and "--beads 30" in errors[2]
    assert len(run("identify", "stack", "--beads", 30, "--json")[1]) == 4


def test_exit_status_for_frames(run):
    np.save("tangle", np.random.default_rng(0).random((900, 3)))
    np.save("point", np.zeros((9, 3)))
    assert run("identify", "tangle.npy", "--closed", "--beads", 900)[0] == 3
    status, table, _ = run("identify", "point.npy", "--closed")
    assert status == 1 and "touch" in table[1]


@pytest.mark.parametrize(
    "words",
    [
        "",
        "identify",
        "identify knots.xyz --open --closed",
        "identify knots.xyz --plot knots.xyz",
        "locate knots.xyz --stride 0",
        "simulate 3_1 -o out.txt",
        "simulate 3_1 -o out.npz --temperature 0",
    ],
)
def test_bad_arguments(run, words):
    with pytest.raises(SystemExit, match="2"):
        run(*words.split())


def test_frames_are_numbered_across_chunks(run, monkeypatch):
    monkeypatch.setattr("linkml_utils.files.npy.CHUNK_BEADS", 100)
    np.save("run", lu.concatenate([TREFOIL, TREFOIL.mirror()] * 10).xyz)
    records = run("identify", "run.npy", "--json")[1]
    assert [(r["frame"], r["name"]) for r in records] == list(enumerate(["3_1", "m3_1"] * 10))


@pytest.mark.parametrize("command", ["identify", "locate", "writhe"])
def test_pictures_and_odd_file_names(run, command):
    name = "$\\oops{$ closed=True\x1b[2J"
    Path("knots.xyz").rename(name)
    status, table, _ = run(command, name, "--plot", "out/picture.svg")
    assert status == 0 and table[1].startswith("$\\oops{$ closed=True\\x1b[2J ")
    drawn = [text for text in ElementTree.parse("out/picture.svg").iter() if text.get("id")]
    assert sum(text.get("id").startswith("axes_") for text in drawn) == 4  # with the colour bar


def test_simulate_writes_files_that_read_opens(run):
    words = ["simulate", "Hopf", "--beads", 30, "--samples", 2, "--warmup", 500, "--cores", 1]
    outputs = ["run.npz", "run.lammpstrj", "run.xyz", "run.data"]
    status, records, _ = run(*words, "--json", *(f"--output={path}" for path in outputs))
    assert status == 0 and [record["frames"] for record in records] == [2, 2, 2, 1]
    expected = lu.simulate("Hopf", 30, 2, warmup=500, cores=1)
    for path in outputs:
        assert np.allclose(lu.read(path).xyz[-1], expected.xyz[-1], atol=1e-5)
    status, _, (error,) = run(*words, "-o", "run.npz")
    assert status == 1 and "--force" in error
    assert run("simulate", "run.data", "--warmup", 500, "-o", "run.npz", "--force")[0] == 0
    assert [found.name for found in lu.identify(lu.read("run.npz"))] == ["2^2_1"]
    status, _, (error,) = run("simulate", "3_9", "-o", "other.npz")
    assert status == 1 and "names no knot" in error


def test_the_installed_command_stops_quietly_when_its_reader_does(tmp_path):
    np.save(tmp_path / "run", np.tile(CIRCLE, (5000, 1, 1)))
    words = [Path(sys.executable).with_name("linkml-utils"), "identify", tmp_path / "run.npy"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*words, "--json", "--quiet"], **pipes) as child:
        assert json.loads(child.stdout.readline())["name"] == "0_1"
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_the_picture_shows_the_arc_that_was_asked_for(run, monkeypatch):
    spy = Mock(wraps=lu.locate)
    monkeypatch.setattr("linkml_utils.plots.overview.locate", spy)
    run("locate", "knots.xyz", "--search", "top-down", "--same-hand", "--plot", "arc.svg")
    assert spy.call_args.kwargs.items() >= {"search": "top-down", "same_hand": True}.items()


def test_simulate_starts_from_a_stacked_table(run):
    np.savetxt("stack.txt", np.concatenate([TREFOIL.xyz[0], TREFOIL.xyz[0] + 50] * 2))
    words = ["simulate", "stack.txt", "--beads", 30, "--starts", "one", "--warmup", 100]
    status, _, (error,) = run(*words, "-o", "out.npz")
    assert status == 1 and f"--rows {TREFOIL.sizes[0]} " in error
    assert run(*words, "--rows", TREFOIL.sizes[0], "-o", "out.npz")[0] == 0
    assert lu.read("out.npz").sizes == (30,)


def test_simulate_finds_a_bad_folder_before_it_starts(run, monkeypatch):
    monkeypatch.setattr("linkml_utils.simulation.sampling.simulate", None)
    assert run("simulate", "3_1", "-o", "knots.xyz/out.npz")[0] == 1


@pytest.mark.filterwarnings("default")
def test_warnings_name_options_as_the_command_does(run):
    words = "simulate 0_1 --beads 10 --friction 100 --starts one -o out.npz"
    (warning,) = run(*words.split())[2]
    assert "--every " in warning and "--warmup " in warning


def test_classify_names_a_link_and_doubts_a_sum(tmp_path, capsys):
    for file, name in (("link.npz", "m5^2_1"), ("sum.npz", "3_1#4_1"), ("three.npz", "Borromean")):
        lu.save(lu.closed_braid(name), tmp_path / file)
    assert main(["classify", str(tmp_path / "link.npz"), "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["name"], record["frame"]) == ("m5^2_1", 0) and record["probability"] > 0.9
    assert main(["classify", str(tmp_path / "sum.npz")]) == 0
    assert "probably none of the network's classes" in capsys.readouterr().out
    assert main(["classify", str(tmp_path / "three.npz")]) == 1
    assert "one component or two, not 3" in capsys.readouterr().out
    assert main(["classify", str(tmp_path / "three.npz"), "--chains", "apart", "--no-relax"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 4
