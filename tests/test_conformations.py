import numpy as np
import pytest

import linkml_utils as lu

LINK = lu.closed_braid("Hopf")
RING = LINK.components[0][0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: lu.Conformations(RING, closed=None), "True or False"),
        (lambda: lu.identify(RING, closed="False"), "True or False"),
        (lambda: lu.Conformations(RING, sizes=20), "sizes must list"),
        (lambda: lu.Conformations(RING[:8], sizes=(4.5, 4.5)), "sizes must list"),
        (lambda: LINK[:, ::-1], "by frame alone"),
        (lambda: LINK.select(), "from 0 to 1"),
        (lambda: LINK.select(2), "from 0 to 1"),
        (lambda: lu.concatenate([]), "no conformations"),
        (lambda: lu.identify([LINK, LINK]), "concatenate"),
        (lambda: lu.simulate(LINK[:0]), "no frames"),
        (lambda: lu.resample(LINK, [30]), "one for each"),
        (lambda: lu.read("ring.txt", 100), "not a path"),
        (lambda: lu.standard_name(3_1), "in quotes"),
        (lambda: lu.standard_name("-3_1"), "mirror image"),
        (lambda: lu.closed_braid("0^9999_1"), "strands"),
    ],
)
def test_mistakes_are_refused_with_their_cause(mistake, message):
    with pytest.raises((ValueError, TypeError, IndexError), match=message):
        mistake()


def test_hyphens_within_words_are_spelling():
    assert lu.standard_name("Figure-eight knot # Kinoshita–Terasaka") == "4_1#11n_42"


def test_an_empty_selection_gets_empty_answers():
    empty = LINK[np.where([False])]
    for function in (lu.identify, lu.locate, lu.writhe, lu.writhe_matrix, lu.linking_number):
        assert len(function(empty)) == 0
    assert lu.resample(empty, 10).xyz.shape == (0, 20, 3)


def test_bare_arrays_can_be_resampled_and_saved(tmp_path):
    assert lu.resample(RING, 30).sizes == (30,)
    lu.save(RING[:6], tmp_path / "arc.xyz", closed=False)
    assert lu.read(tmp_path / "arc.xyz").closed is False
