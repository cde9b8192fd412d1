import json

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.colors import to_rgb

import linkml_utils as lu
from linkml_utils import plots

CENTRE_OF = """(view, [red, green, blue]) => {
  const { data } = view.getContext("2d").getImageData(0, 0, view.width, view.height);
  const sum = [0, 0, 0];
  for (let i = 0; i < data.length / 4; i++)
    if ([red, green, blue, 255].every((value, k) => data[4 * i + k] === value))
      [i % view.width - view.width / 2, view.height / 2 - Math.floor(i / view.width), 1]
        .forEach((value, k) => (sum[k] += value));
  return sum[2] ? [sum[0] / sum[2], sum[1] / sum[2]] : null;
}"""


def centre_of(canvas, colour):
    """Where the pixels of this colour lie, rightward and upward from the canvas's middle."""
    return canvas.evaluate(CENTRE_OF, [round(255 * value) for value in to_rgb(colour)])


def positions(view):
    data = json.loads(BeautifulSoup(view.html, "html.parser").div["data-view"])
    return np.reshape(data["scenes"][0]["xyz"], (-1, 3)) / 1000


@pytest.fixture
def show(chromium):
    errors = []
    with chromium.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))

        def show(view):
            page.set_content(view.html)
            page.wait_for_function("document.querySelector('canvas').height === 340")
            return page

        yield show
    assert errors == []


def test_a_view_keeps_the_hand():
    for name in ("3_1", "m3_1"):
        shown = positions(plots.rotatable(lu.closed_braid(name)))
        assert lu.identify(shown)[0].name == name


def test_what_is_too_large_or_does_not_match_is_refused():
    ring = lu.closed_braid("3_1")
    with pytest.raises(ValueError, match="500 beads"):
        plots.matrix_view(lu.resample(ring, 501))
    with pytest.raises(ValueError, match="100,000 beads"):
        plots.animation(ring[[0] * 10_000])
    with pytest.raises(ValueError, match="not 0"):
        plots.rotatable({})
    with pytest.raises(ValueError, match="each of the 2 frames"):
        plots.animation(ring[[0, 0]], captions=["one"])


@pytest.mark.browser
def test_a_drag_carries_the_nearer_side_along(show):
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    view = plots.rotatable(lu.Conformations(np.vstack([ring, ring / 2 + [0, 0, 1]]), (40, 40)))
    nearer = plots.COMPONENTS[int(positions(view)[40:, 2].mean() > 0)]
    page = show(view)
    canvas = page.locator("canvas")
    before = centre_of(canvas, nearer)
    page.mouse.move(300, 100)
    page.mouse.down()
    page.mouse.move(340, 140)
    right, up = np.subtract(centre_of(canvas, nearer), before)
    assert right > 10 and up < -10


@pytest.mark.browser
def test_pointing_at_an_entry_lights_up_its_two_bonds(show):
    link = lu.resample(lu.closed_braid("5^2_1"), (30, 30))
    view, matrix = plots.matrix_view(link), lu.writhe_matrix(link)[0]
    xyz = positions(view)
    middles = 0.47 * 340 * (xyz + xyz[link.successor])[:, :2] / 2
    page = show(view)
    shape, entries = page.locator("canvas").all()
    for p, q in ((3, 47), (59, 29), np.unravel_index(matrix.argmin(), matrix.shape)):
        entries.hover(position={"x": 5 * q + 2.5, "y": 5 * p + 2.5})
        place, value = page.locator("output").inner_text().split(": ")
        assert place == f"row p = {p}, column q = {q}"
        assert float(value.replace("−", "-")) == pytest.approx(matrix[p, q], abs=1e-4)
        for bond, colour in ((p, "#111111"), (q, "#CC3399")):
            assert np.linalg.norm(centre_of(shape, colour) - middles[bond]) < 12

    entries.click(position={"x": 5 * 47 + 2.5, "y": 5 * 3 + 2.5})
    apart = np.subtract(centre_of(shape, "#111111"), centre_of(shape, "#CC3399"))
    assert np.linalg.norm(apart) < 25 < np.linalg.norm(middles[3] - middles[47]) / 2


@pytest.mark.browser
def test_an_animation_plays_and_can_be_stepped(show):
    film = lu.closed_braid("3_1")[[0] * 3]
    page = show(plots.animation(film, colours=["red", "blue", "lime"], captions=list("abc")))
    page.wait_for_function("document.querySelector('output').textContent === 'c'")
    page.locator("input").fill("0")
    page.locator("input").fill("1")
    assert page.locator("button").inner_text() == "Play"
    canvas = page.locator("canvas")
    assert centre_of(canvas, "blue") and not centre_of(canvas, "red")


@pytest.mark.browser
def test_names_and_alt_text_stay_text(show):
    text = "</script><b>\"$x$' &amp;"
    ring = lu.closed_braid("3_1")
    page = show(plots.rotatable({text: ring, "other": ring}, alt=text))
    assert page.locator("option").first.inner_text() == text
    assert page.locator("canvas").get_attribute("aria-label").startswith(text)
    assert page.locator("b").count() == 0
