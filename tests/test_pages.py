"""The rendered book, opened from disk in headless Chromium."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[1]
HTML = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "book" / "_toc.yml").read_bytes())
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
PAGES += ["search", "genindex"]
SCREENS = {
    "desktop": {"viewport": {"width": 1400, "height": 900}},
    "phone": {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"},
}

pytestmark = pytest.mark.browser

ON_THE_PAGE = r"""async () => {
  await window.MathJax?.startup?.promise;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const prose = document.body.cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, mjx-container").forEach((n) => n.remove());
  const wrong = {
    "unrendered formula": [
      ...all(".math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*=red]")
        .map((n) => n.textContent),
      ...(prose.textContent.match(/\$[^$\n]+\$|\\[([]|\\[a-z]+\{/g) ?? []),
    ],
    "missing picture": all("img").filter((n) => !n.naturalWidth).map((n) => n.src),
    "no alt text": all("article img").filter((n) => !/ /.test(n.alt)).map((n) => n.src),
    "dead view": all(".linkml-view:not(:has(canvas))").map(() => ""),
    "wider than the screen": document.documentElement.scrollWidth > innerWidth ? [""] : [],
  };
  return Object.entries(wrong).flatMap(([kind, each]) => each.map((x) => [kind, x.slice(0, 80)]));
}"""


@cache
def anchors(path):
    return {tag["id"] for tag in BeautifulSoup(path.read_bytes(), "html.parser").select("[id]")}


def leads_somewhere(link):
    parts = urlsplit(link)
    if parts.scheme != "file":
        return parts.scheme == "https" and bool(parts.netloc)
    path = Path(unquote(parts.path))
    return path.is_file() and (not parts.fragment or unquote(parts.fragment) in anchors(path))


def faults(chromium, path, screen):
    """Pairs of a kind of fault and what shows it."""
    found = []
    with chromium.new_context(offline=True, **SCREENS[screen]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: found.append(("console error", error.message)))
        page.on("console", lambda m: m.type == "error" and found.append(("console error", m.text)))
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        found += map(tuple, page.evaluate(ON_THE_PAGE))
        links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    found += [("outside request", u) for u in requests if not u.startswith(("file:", "data:"))]
    return found + [("broken link", link) for link in set(links) if not leads_somewhere(link)]


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("name", PAGES)
def test_page_has_no_faults(chromium, name, screen):
    assert faults(chromium, HTML / f"{name}.html", screen) == []


def test_every_kind_of_fault_is_noticed(chromium, tmp_path):
    (tmp_path / "bad.html").write_text(
        '<article style="width: 2000px"><img src="gone.png"><a href="#nowhere">$x^2$</a>'
        '<div class="linkml-view"></div></article>'
        '<script src="http://127.0.0.1:9/script.js"></script><script>undefined.name</script>'
    )
    assert {kind for kind, _ in faults(chromium, tmp_path / "bad.html", "phone")} == {
        *("console error", "outside request", "broken link", "unrendered formula"),
        *("missing picture", "no alt text", "dead view", "wider than the screen"),
    }


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("name", ["01_building_links", "04_writhe", "12_locating_knots"])
def test_dragging_a_view_changes_it(chromium, name, screen):
    with chromium.new_context(reduced_motion="reduce", **SCREENS[screen]) as context:
        page = context.new_page()
        page.goto((HTML / "notebooks" / f"{name}.html").as_uri())
        view = page.locator(".linkml-view canvas").first
        view.hover()
        before, box = view.evaluate("view => view.toDataURL()"), view.bounding_box()
        page.mouse.move(box["x"] + 40, box["y"] + 150)
        assert view.evaluate("view => view.toDataURL()") == before
        page.mouse.down()
        page.mouse.move(box["x"] + 140, box["y"] + 170, steps=3)
        assert view.evaluate("view => view.toDataURL()") != before


def test_without_scripts_a_view_is_a_still_picture(chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((HTML / "notebooks" / "12_locating_knots.html").as_uri())
        assert page.locator(".linkml-view img").bounding_box()["height"] > 100


@pytest.mark.parametrize(
    ("address", "buttons"),
    [
        ("", []),
        ("file:///some/clone", []),
        (
            "https://github.com/OWNER/NAME.git",
            [
                "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/notebooks/page.ipynb",
                "https://colab.research.google.com/github/OWNER/NAME/blob/main/notebooks/page.ipynb",
            ],
        ),
        (
            "https://git.example.org/OWNER/NAME",
            [
                "https://mybinder.org/v2/git/https%3A//git.example.org/OWNER/NAME/main"
                "?urlpath=lab/tree/notebooks/page.ipynb"
            ],
        ),
    ],
)
def test_launch_buttons_follow_the_address(tmp_path, address, buttons):
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config["repository"] = {"url": address, "branch": "main"}
    (tmp_path / "_config.yml").write_text(yaml.safe_dump(config))
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: notebooks/page")
    shutil.copytree(ROOT / "book" / "_ext", tmp_path / "book" / "_ext")
    (tmp_path / "notebooks").mkdir()
    shutil.copy(ROOT / "book" / "ten_minutes.ipynb", tmp_path / "notebooks" / "page.ipynb")
    program = shutil.which("jupyter-book", path=os.path.dirname(sys.executable))
    subprocess.run([program, "build", "-q", tmp_path], check=True, capture_output=True)

    page = (tmp_path / "_build" / "html" / "notebooks" / "page.html").read_bytes()
    links = BeautifulSoup(page, "html.parser").select(".dropdown-launch-buttons a")
    assert [link["href"] for link in links] == buttons
