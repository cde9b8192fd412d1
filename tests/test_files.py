"""Reading tables, arrays, XYZ, polylines and proteins; saving data sets."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linkml_utils import Conformations
from linkml_utils.files import ReadError, read, read_record, save, stream

ANGLE = np.linspace(0, 2 * np.pi, 24, endpoint=False) + 0.1
RING = np.c_[4 * np.cos(ANGLE), 4 * np.sin(ANGLE), 0.3 * np.sin(3 * ANGLE)].round(4)
OTHER = (RING[:, [0, 2, 1]] + [4, 0, 0]).round(4)
ARC = RING[:15]


def rows(xyz, form="{x} {y} {z}\n"):
    return "".join(form.format(i=i, x=x, y=y, z=z) for i, (x, y, z) in enumerate(xyz.tolist()))


@pytest.fixture
def file(tmp_path):
    def write(text, name="curve"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def small_chunks(monkeypatch):
    for module in ("text", "table", "npy"):
        monkeypatch.setattr(f"linkml_utils.files.{module}.CHUNK_BEADS", 100)


SPELLINGS = {
    "spaces": rows(RING),
    "no final newline": rows(RING).strip(),
    "tabs, BOM and CRLF": "\ufeff" + rows(RING, "{x}\t{y}\t{z}\t\r\n"),
    "CR": rows(RING, "{x} {y} {z}\r"),
    "double spaced": rows(RING, "{x} {y} {z}\r\r\n"),
    "commas": rows(RING, "{x}, {y}, {z}\n"),
    "quoted": rows(RING, '"{x}","{y}","{z}"\n'),
    "decimal commas": "X;Y;Z\n" + rows(RING, "{x};{y};{z}\n").replace(".", ","),
    "decimal commas and spaces": rows(RING).replace(".", ","),
    "quoted decimal commas": rows(RING, '"{x}","{y}","{z}"\n').replace(".", ","),
    "minus signs": rows(RING).replace("-", "−"),
    "title and empty rows": "Ring 7,,\n,,\nx,y,z\n" + rows(RING, "{x},{y},{z}\n") + ",,\n\n",
    "title with numbers": "Run 3 with seed 4 at T 1.0\n" + rows(RING),
    "comments": "# 1 2 3\n" + rows(RING, "{x} {y} {z} # bead\n# next\n"),
    "index": rows(RING, "{i} {x} {y} {z}\n"),
    "element": rows(RING, "C {x} {y} {z}\n"),
    "index, type and radius": rows(RING, "{i} 1 {x} {y} {z} 0.5\n"),
    "named": "Z (nm),energy,X (nm),Y (nm)\n" + rows(RING, "{z},{x}1,{x},{y}\n"),
    "named in a comment": "# z y x\n" + rows(RING, "{z} {y} {x}\n"),
    "pandas": "0,1,2\n" + rows(RING, "{x},{y},{z}\n"),
    "pandas with index": ",0,1,2\n" + rows(RING, "{i},{x},{y},{z}\n"),
    "R": '"z" "y" "x"\n' + rows(RING, '"{i}" {z} {y} {x}\n'),
    "XYZ": "24\n1 2 3\n" + rows(RING, "C {x} {y} {z}\n"),
    "XYZ with forces": "24\n\n" + rows(RING, "1 {x} {y} {z} 0.1 0.2 0.3\n"),
    "KymoKnot": " 24 \n" + rows(RING),
    "KymoKnot with radius": "24\n" + rows(RING, "{x} {y} {z} 0.5\n"),
    "OBJ points": rows(RING, "v {x} {y} {z}\n"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_one_ring(file, text):
    ring = read(file(text))
    assert_array_equal(ring.xyz, [RING])
    assert (ring.closed, ring.guessed, ring.notes) == (True, True, ())


BROKEN = {
    "the file is empty": " \n",
    "not UTF-8": "1\0 \0002\0",
    "no row of three": "Dear reader\n",
    "line 1: a bead needs three": rows(RING, "{x} {y}\n"),
    "line 1: expected 3 columns": "1.0 2.0 oops\n" + rows(RING),
    "line 25: expected 3 columns": rows(RING) + "1.0 2.0",
    "line 25: .*nan": rows(RING) + "1 nan 3\n" + rows(RING),
    "line 1: cannot tell.*columns=": rows(RING, "{x} {y} {z} {y}\n"),
    "line 11: .*blank line.*beads=": "\n".join(map(rows, (RING[:10], RING[10:], OTHER))),
    "line 1: .*n/a": "n/a,1.0,2.0\n" + rows(RING, "{x},{y},{z}\n"),
    "line 16: .*nan": rows(ARC, "{x},{y},{z}\n") + "#REF!,1.0,2.0\n",
    "line 25: .*Total": rows(RING, "{i},{x},{y},{z}\n") + "Total,1.0,2.0,3.0\n",
    "no z": "id,x,y\n" + rows(RING, "{i},{x},{y}\n"),
    "line 26: a new frame.*beads=24": "frame x y z\n"
    + rows(RING, "0 {x} {y} {z}\n")
    + rows(RING, "1 {x} {y} {z}\n"),
    "line 17: .*cut off after 15 of 24": "24\n\n" + rows(ARC, "C {x} {y} {z}\n"),
    "line 1: a frame may have": "99999999999\n\nC 0 0 0\n",
    "frame 1 has other chains": "24\n" + rows(RING) + "15\n" + rows(ARC),
    "line 19: .*cut off in the coordinates": "VECT\n1 24 0\n-24\n0\n" + rows(ARC),
    "bead 2 has 3 bonds": rows(ARC, "v {x} {y} {z}\n") + "l 1 2 3\nl 2 4\n",
    "from 2 to 99": rows(ARC, "v {x} {y} {z}\n") + "l 1 2 99\n",
    "line 16: .*surface": rows(ARC, "v {x} {y} {z}\n") + "f 1 2 3\n",
}


@pytest.mark.parametrize(("message", "text"), BROKEN.items(), ids=BROKEN)
def test_broken_files_name_the_file_place_and_cause(file, message, text):
    path = file(text)
    with pytest.raises(ReadError, match=message) as caught:
        read(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)


def test_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "absent")


def test_ring_or_open(file):
    def state(xyz, **options):
        curve = read(file(rows(xyz)), **options)
        return curve.sizes, curve.closed, curve.guessed

    assert state(ARC) == ((15,), False, True)
    assert state(ARC, closed=True) == ((15,), True, False)
    assert state(RING, closed=False) == ((24,), False, False)
    for scale in (1e-9, 1, 1e9):
        assert state(scale * np.r_[ARC, ARC[:1]]) == ((15,), True, False)


def test_a_gap_is_noted_and_does_not_close_the_chain(file):
    curve = read(file(rows(np.r_[RING[:4], RING[9:20]])))
    assert curve.closed is False
    assert "follows bead 3" in curve.notes[0]


def test_a_stray_blank_line_does_not_cut_a_ring(file):
    ring = read(file(rows(RING[:10]) + " \n" + rows(RING[10:])))
    assert (ring.sizes, ring.closed) == ((24,), True)
    assert "line 11" in ring.notes[0]


def test_columns_option(file):
    assert_array_equal(read(file(rows(RING, "{x} {z} {y} {x}\n")), columns=(3, 2, 1)).xyz, [RING])


def test_components(file):
    labelled = "chain,x,y,z\n" + rows(OTHER, "A,{x},{y},{z}\n") + rows(ARC, "B,{x},{y},{z}\n")
    for link in (
        read(file(rows(OTHER) + "\n\n" + rows(ARC))),
        read(file(labelled)),
        read(file(rows(OTHER) + rows(ARC)), beads=(24, 15)),
        read(file(rows(OTHER), "a"), file(rows(ARC), "b")),
        read([file(rows(OTHER), "a"), file(rows(ARC), "b")]),
    ):
        assert (link.sizes, link.closed) == ((24, 15), (True, False))
        assert_array_equal(link.xyz, [np.r_[OTHER, ARC]])


@pytest.mark.parametrize("count", [2, 3, 10])
@pytest.mark.parametrize(("curve", "drift"), [(RING, 0), (RING, 0.5), (RING, 9), (ARC, 0.1)])
def test_stacked_frames_need_beads(file, curve, drift, count):
    frames = curve + drift * np.arange(count)[:, None, None]
    path = file(rows(frames.reshape(-1, 3)))
    with pytest.raises(ReadError, match=f"beads={len(curve)} "):
        read(path)
    assert_array_equal(read(path, beads=len(curve)).xyz, frames)
    assert len(read(path, beads=count * len(curve))) == 1


def test_random_walks_are_not_taken_for_stacks(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(100):
        steps = rng.normal(size=(120, 3))
        np.save(tmp_path / "walk.npy", np.cumsum(steps / np.linalg.norm(steps, axis=1)[:, None], 0))
        assert read(tmp_path / "walk.npy").sizes == (120,)


FRAMES = (RING + np.arange(60)[:, None, None]).round(4)


@pytest.mark.parametrize("name", ["table", "a.xyz", "a.lammpstrj"])
@pytest.mark.parametrize("ending", ["", "oops\n" * 99], ids=["cut off", "garbled"])
def test_frames_before_a_break_are_yielded(file, small_chunks, name, ending):
    path = file(rows(FRAMES.reshape(-1, 3)), name)
    if name != "table":
        save(Conformations(FRAMES), path)
    assert_array_equal(read(path, beads=24).xyz, FRAMES)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-5]) + ending)
    chunks = []
    with pytest.raises(ReadError):
        chunks.extend(chunk.xyz for chunk in stream(path, beads=24))
    assert len(chunks) > 1
    assert_array_equal(np.concatenate(chunks), FRAMES[:-1])


def test_files_of_a_link_keep_step(tmp_path, small_chunks):
    np.save(tmp_path / "a.npy", FRAMES)
    save(Conformations(FRAMES[:, :15], closed=False), tmp_path / "b.xyz")
    link = read(tmp_path / "a.npy", tmp_path / "b.xyz")
    assert_array_equal(link.xyz, np.concatenate([FRAMES, FRAMES[:, :15]], axis=1))
    np.save(tmp_path / "a.npy", FRAMES[:50])
    with pytest.raises(ReadError, match=r"a\.npy: frame 50 is missing"):
        read(tmp_path / "a.npy", tmp_path / "b.xyz")


def test_a_guessed_ring_that_opens_later_is_refused(tmp_path, small_chunks):
    frames = FRAMES.copy()
    frames[30] = np.arange(24)[:, None]
    np.save(tmp_path / "a.npy", frames)
    with pytest.raises(ReadError, match=r"frame 30 .*closed="):
        read(tmp_path / "a.npy")


def test_arrays(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.asfortranarray(FRAMES.reshape(-1, 3), dtype=np.float32))
    frames = read(path, beads=24)
    assert_array_equal(frames.xyz, FRAMES.astype(np.float32), strict=True)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ReadError, match="cut off"):
        read(path)
    for bad in (RING.T, RING.astype(object), RING * np.nan, np.empty((0, 5, 3))):
        np.save(path, bad)
        with pytest.raises(ReadError):
            read(path)


def test_polylines(file):
    both = np.r_[RING, ARC]
    vect = "VECT\n2 39 1 # counts\n-24 15\n1 0\n" + rows(both) + "1 0 0 1\n"
    loop = " ".join(map(str, range(1, 25)))
    obj = rows(both, "v {x} {y} {z} 1.0\n") + f"l {loop} \\\n1\n"
    obj += "".join(f"l {i}/1 {i - 1}/1\n" for i in range(-1, -15, -1))
    for text in (vect, obj):
        link = read(file(text))
        assert (link.sizes, link.closed, link.guessed) == ((24, 15), (True, False), False)
        assert_array_equal(link.xyz, [both])


def test_extended_xyz_in_a_periodic_box(file):
    header = '24\nLattice="10 0 0 0 10 0 0 0 10" Properties=pos:R:3:species:S:1 pbc="T T F"\n'
    wrapped = np.c_[RING[:, :2] % 10, RING[:, 2]]
    assert_allclose(read(file(header + rows(wrapped, "{x} {y} {z} C\n"))).xyz, [RING])


def atom(residue, x, name="ALA", chain="A", record="ATOM", place=" ", occupancy=1.0, element="C"):
    return (
        f"{record:6}    1 {'CA' if element == 'CA' else ' CA':4}{place}{name:>3} {chain}"
        f"{residue:4}    {x:8.3f}{0:8.3f}{0:8.3f}{occupancy:6.2f}  0.00{element:>12}\n"
    )


MODEL = (
    atom(5, 0)
    + atom(6, 3.8, "MSE", record="HETATM")
    + atom(7, 7.0, place="A", occupancy=0.3)
    + atom(7, 7.6, place="B", occupancy=0.7)
    + atom(11, 20)
    + atom(1, 50, chain="B")
    + atom(2, 53.8, chain="B")
    + atom(100, 21, "CA", record="HETATM", element="CA")
    + atom(101, 80, "SAM", record="HETATM")
)


@pytest.mark.parametrize("mmcif", [False, True])
def test_protein_backbones(file, mmcif):
    text = "".join(f"MODEL        {n}\n{MODEL}ENDMDL\n" for n in (1, 2)) + "END\n"
    if mmcif:
        import gemmi

        text = gemmi.read_pdb_string(text).make_mmcif_document().as_string()
    protein = read(file(text))
    assert (protein.sizes, protein.closed, protein.guessed) == ((4, 2), False, False)
    assert_allclose(protein.xyz[..., 0], [[0, 3.8, 7.6, 20, 50, 53.8]] * 2)
    assert any("gap between residues 7 and 11" in note for note in protein.notes)
    assert read(file(text), chain="B").sizes == (2,)
    with pytest.raises(ReadError, match="no protein chain 'Z'"):
        read(file(text), chain="Z")
    with pytest.raises(ReadError, match=r"line \d+"):
        read(file(text[: text.rindex("53.8")]))


DATASET = Conformations(
    (np.arange(42, dtype=np.float32).reshape(2, 7, 3) / 3),
    (4, 3),
    (True, False),
    run=np.array([3, 4], np.int16),
    start=np.array([0, 1], np.int64),
    replaced=2,
    guessed=True,
    notes=("für später",),
)


def assert_same(found, expected):
    for field in fields(Conformations):
        assert_array_equal(getattr(found, field.name), getattr(expected, field.name), strict=True)


def test_data_set_keeps_every_field(tmp_path):
    path = tmp_path / "new" / "a.npz"
    save(DATASET, path, record={"seed": np.int64(1), "name": "5^2_1"})
    assert_same(read(path), DATASET)
    assert read_record(path) == {"seed": 1, "name": "5^2_1"}
    save(Conformations(RING), path)
    assert_same(read(path), Conformations(RING))
    assert read_record(path) == {}


def test_version_1_data_set_still_opens():
    path = Path(__file__).parent / "fixtures" / "version-1.npz"
    assert_same(read(path), DATASET)
    assert read_record(path) == {"seed": 0}


def test_unreadable_data_sets(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, linkml_utils=json.dumps({"version": 2}))
    with pytest.raises(ReadError, match=r"version 2.*update"):
        read(path)
    np.savez(path, other=RING)
    with pytest.raises(ReadError, match="not a linkml_utils data set"):
        read(path)
    save(DATASET, path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(ReadError, match="cut off"):
        read_record(path)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    save(DATASET, tmp_path / "a.npz")
    with pytest.raises(TypeError, match="JSON"):
        save(DATASET[0], tmp_path / "a.npz", record={"bad": object()})
    with pytest.raises(ValueError, match="one frame"):
        save(DATASET, tmp_path / "a.data")
    with pytest.raises(ValueError, match="must end in"):
        save(DATASET, tmp_path / "a.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]
    assert_same(read(tmp_path / "a.npz"), DATASET)


@pytest.mark.parametrize("name", ["a.xyz", "a.data", "a.lammpstrj"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_text_formats_keep_every_digit(tmp_path, name, dtype):
    link = Conformations((np.r_[OTHER, ARC] * np.pi).astype(dtype), (24, 15), (True, False))
    save(link, tmp_path / name)
    again = read(tmp_path / name)
    assert_array_equal(again.xyz.astype(dtype), link.xyz)
    assert (again.sizes, again.closed) == (link.sizes, link.closed)
    assert again.guessed == (name == "a.lammpstrj")


def test_gemmi_loads_only_for_proteins():
    check = "import sys, linkml_utils.files; assert 'gemmi' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_other_peoples_files(real):
    with open(real / "manifest.tsv") as manifest:
        entries = list(csv.DictReader(manifest, delimiter="\t"))
    for entry in entries:
        path, quirk = real / entry["path"], entry["quirk"]
        if "BROKEN" in quirk or "not coordinates" in quirk or "stacked" in quirk:
            with pytest.raises(ReadError, match="beads=100 " if "stacked" in quirk else "line"):
                read(path)
            continue
        curve = read(path)
        assert curve.closed == (entry["closed"] == "yes"), path
        assert len(curve.sizes) == int(entry["components"]), path
        gap = re.search(r"chain gap ([\d.]+)", quirk)
        if not gap or float(gap[1]) >= 5.7:
            assert bool(curve.notes) == bool(gap), path
        if " points" in quirk:
            assert_array_equal(curve.xyz[0], np.loadtxt(path))


def test_other_peoples_trajectories_and_proteins(real):
    stack = read(real / "GEOKNOT/3_1_ood_1.csv", beads=100)
    assert (stack.xyz.shape, stack.closed) == ((711, 100, 3), True)
    rings = read(real / "KymoKnot/structures_P05L_first_10.dat")
    assert (rings.xyz.shape, rings.guessed) == ((10, 250, 3), False)
    assert read(real / "TEPPP/20_input.read_data").sizes == (20,) * 100
    assert read(sorted(real.glob("SolidAngle/Borromean_*"))).sizes == (38, 34, 33)
    ubiquitin = read(real / "pdbtbx/1ubq.cif")
    assert ubiquitin.sizes == read(real / "pdbtbx/1ubq.pdb").sizes == (76,)
    assert_allclose(ubiquitin.xyz[0, 0], [26.266, 25.413, 2.842])
