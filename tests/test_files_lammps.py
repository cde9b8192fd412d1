"""LAMMPS opens what we write, and we read what it writes."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linkml_utils import Conformations
from linkml_utils.files import ReadError, read, save

ANGLE = np.linspace(0, 2 * np.pi, 20, endpoint=False) + 0.1
RING = np.c_[3 * np.cos(ANGLE), 3 * np.sin(ANGLE), 0.3 * np.sin(3 * ANGLE)]
HOPF = Conformations(np.r_[RING, RING[:, [0, 2, 1]] + [3, 0, 0]], (20, 20))

BOXES = {
    "orthogonal": "0 14 xlo xhi\n0 12 ylo yhi\n0 13 zlo zhi\n",
    "tilted": "1 15 xlo xhi\n-1 11 ylo yhi\n0 13 zlo zhi\n3 -2 4 xy xz yz\n",
    "general": "14 1 0 avec\n-2 12 1 bvec\n1 3 13 cvec\n1 0 -1 abc origin\n",
}
DUMPS = {
    "wrapped": "id mol x y z",
    "flagged": "x y z ix iy iz mol id",
    "scaled": "id mol type xs ys zs",
    "scaled_flagged": "id mol xs ys zs ix iy iz",
    "unwrapped": "id element mol xu yu zu vx",
    "scaled_unwrapped": "id mol xsu ysu zsu",
}


@pytest.fixture
def lammps(tmp_path):
    program = shutil.which("lmp", path=Path(sys.executable).parent) or shutil.which("lmp")
    if program is None:
        pytest.skip("LAMMPS is not installed")

    def run(script):
        (tmp_path / "in.lmp").write_text(f"atom_style angle\n{script}")
        done = subprocess.run([program, "-in", "in.lmp"], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout.decode()
        return done.stdout.decode()

    return run


def assert_same_shape(found, expected):
    assert (found.sizes, found.closed) == (expected.sizes, expected.closed)
    assert_allclose(found.xyz - found.xyz[:, :1], expected.xyz - expected.xyz[:, :1], atol=1e-3)


def test_lammps_opens_our_data_and_dump(tmp_path, lammps):
    mixed = Conformations(HOPF.xyz[:, :35], (20, 15), (True, False))
    save(mixed, tmp_path / "a.data")
    save(mixed.mirror(), tmp_path / "a.lammpstrj")
    log = lammps("read_data a.data\nread_dump a.lammpstrj 0 x y z\nwrite_data b.data nocoeff\n")
    assert "34 bonds" in log
    assert "33 angles" in log
    again = read(tmp_path / "b.data")
    assert again.closed == (True, False)
    assert_allclose(again.xyz, -mixed.xyz, atol=1e-12)


@pytest.mark.parametrize("box", BOXES)
def test_a_link_split_by_the_box_is_made_whole(tmp_path, lammps, box):
    save(HOPF, tmp_path / "a.data")
    lines = (tmp_path / "a.data").read_text().splitlines(keepends=True)
    first, atoms = lines.index("1 angle types\n") + 2, lines.index("Atoms # angle\n") + 2
    lines[atoms : atoms + 40] = np.random.default_rng(0).permutation(lines[atoms : atoms + 40])
    lines[first : first + 3] = [BOXES[box]]
    (tmp_path / "a.data").write_text("".join(lines))
    general = "triclinic/general" if box == "general" else ""
    modify = f"modify units yes time yes {general and general + ' yes'}"
    lammps(
        f"read_data a.data\nwrite_data b.data nocoeff {general}\n"
        f"write_dump all atom atom {modify}\n"
        + "".join(f"write_dump all custom {name} {form} {modify}\n" for name, form in DUMPS.items())
    )
    for name in ("b.data", *DUMPS):
        assert_same_shape(read(tmp_path / name), HOPF)
    assert_same_shape(read(tmp_path / "atom", beads=20), HOPF)
    with pytest.raises(ReadError, match="beads=20 "):
        read(tmp_path / "atom")
    assert_allclose(read(tmp_path / "flagged").xyz, HOPF.xyz, atol=1e-3)
    assert "made whole" in read(tmp_path / "wrapped").notes[0]


def data_file(path, atoms, bonds, style=""):
    path.write_text(
        f"3 beads and more\n{len(atoms)} atoms\n{len(bonds)} bonds\n"
        + "".join(f"0 10 {axis}lo {axis}hi\n" for axis in "xyz")
        + "\n".join(["", f"Atoms {style}", "", *atoms, "", "Bonds", ""])
        + "".join(f"\n{n} 1 {a} {b}" for n, (a, b) in enumerate(bonds, 1))
    )
    return path


@pytest.mark.parametrize(
    ("style", "labels"), [("", "1"), ("", "1 1"), ("", "1 1 -0.5"), ("# full", "1 bead 0")]
)
def test_bonds_order_the_beads(tmp_path, style, labels):
    atoms = [f"{atom} {labels} {x} 0 0" for atom, x in [(7, 1), (2, 2), (9, 3), (4, 4), (5, 9)]]
    chain = read(data_file(tmp_path / "a", atoms, [(4, 9), (7, 2), (9, 2)], style))
    assert_array_equal(chain.xyz[0, :, 0], [4, 3, 2, 1])
    assert (chain.closed, chain.guessed) == (False, False)
    assert "left out 1" in chain.notes[0]


def test_a_chain_that_closes_through_the_box_is_no_ring(tmp_path):
    atoms = [f"{n + 1} 1 1 {2 * n} 0 0" for n in range(5)]
    path = data_file(tmp_path / "a", atoms, [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1)])
    with pytest.raises(ReadError, match="closed=False"):
        read(path)
    assert read(path, closed=False).sizes == (5,)


@pytest.mark.parametrize("solvent", [True, False])
def test_molecule_zero_is_solvent_or_a_chain(tmp_path, solvent):
    first = np.random.default_rng(0).uniform(0, 10, (20, 3)) if solvent else RING + 4
    beads = enumerate(np.r_[first, RING + 5])
    atoms = [f"{n + 1} {n // 20} 1 {x} {y} {z}" for n, (x, y, z) in beads]
    assert read(data_file(tmp_path / "a", atoms, [])).sizes == ((20,) if solvent else (20, 20))


@pytest.mark.parametrize(("name", "last"), [("a.data", "40 1 40 21\n"), ("a.lammpstrj", None)])
def test_a_file_cut_anywhere_is_never_misread(tmp_path, name, last):
    path = tmp_path / name
    save(HOPF, path)
    text = path.read_text()
    end = text.index(last) + len(last) - 1 if last else len(text)
    for cut in [*range(1, end, 23), *range(end - 5, end)]:
        path.write_text(text[:cut])
        with pytest.raises(ReadError):
            read(path)
