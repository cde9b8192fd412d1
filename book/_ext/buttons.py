"""A Sphinx extension that shows the launch and repository buttons once the book has an address."""

from sphinx.application import Sphinx
from sphinx.config import Config


def follow_address(_: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    url = options.pop("repository_url") or ""
    if not url.startswith("https://"):  # Binder and Colab can reach no other
        return
    options["repository_url"] = url.rstrip("/").removesuffix(".git")
    options["launch_buttons"] |= {
        "binderhub_url": "https://mybinder.org",
        "notebook_interface": "jupyterlab",
    }
    if url.startswith("https://github.com/"):  # Colab opens notebooks from nowhere else
        options["launch_buttons"]["colab_url"] = "https://colab.research.google.com"
        options["use_repository_button"] = True
    else:
        options["repository_provider"] = "gitlab"  # the theme wants one; Binder takes any git host


def drop_thebe(app: Sphinx, _: Config) -> None:
    """Jupyter Book always loads Thebe, which is unused here and throws an error on every page."""
    for listeners in app.events.listeners.values():
        listeners[:] = [each for each in listeners if each.handler.__module__ != "sphinx_thebe"]
    app.registry.css_files[:] = [css for css in app.registry.css_files if "thebe" not in css[0]]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", follow_address, priority=100)
    app.connect("config-inited", drop_thebe)
    return {"parallel_read_safe": True}
