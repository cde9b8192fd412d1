import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb

import linkml_utils as lu
from linkml_utils import plots


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(("height", "colour"), [(1, "red"), (-1, "blue")])
def test_the_nearer_strand_is_drawn_on_top(height, colour):
    xyz = np.array([[-1, 0, height], [1, 0, height], [0, -1, 0], [0, 1, 0]])
    cross = lu.Conformations(xyz, (2, 2), closed=False)
    ax = plots.draw(cross, colours=["red", "blue"], view=np.eye(3), width=10)
    ax.figure.canvas.draw()
    x, y = ax.transData.transform((0, 0)).astype(int)
    pixel = np.asarray(ax.figure.canvas.buffer_rgba())[-y, x, :3] / 255
    np.testing.assert_allclose(pixel, to_rgb(colour), atol=0.02)


def test_the_best_view_faces_a_flat_ring_and_never_mirrors():
    for name in ("0_1", "3_1", "5^2_1"):
        view = plots.best_view(lu.closed_braid(name))
        assert np.linalg.det(view) == pytest.approx(1)
        assert abs(view[2, 2]) > 0.85


def test_labels_typeset_names_and_leave_other_text_alone():
    assert plots.label("m5^2_1") == r"$\mathrm{m}5^{2}_{1}$"
    assert plots.label("cost $5") == r"cost \$5"
    figure = plt.figure()
    for name in ("11n_34", "3_1#m3_1U0_1", "$\\frac$"):
        figure.text(0, 0, plots.label(name))
    figure.canvas.draw()


def test_an_open_chain_is_drawn_from_a_bare_array():
    rod = np.arange(10)[:, None] * np.ones(3)
    assert plots.best_view(rod, closed=False).shape == (3, 3)
    plots.gallery({"rod": rod, "point": 0 * rod}, closed=False, colours="red")
    with pytest.raises(ValueError, match="one per component"):
        plots.draw(rod, closed=False, colours=["red", "blue"])
    with pytest.raises(ValueError, match=r"matrices\[0\]"):
        plots.matrix(lu.writhe_matrix(rod, closed=False))
