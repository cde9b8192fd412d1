"""Progress bars that appear only when work is long and someone is watching."""

import os
from typing import Any


def progress_bar(total: int | None, task: str, unit: str, show: bool = True) -> Any:
    """A tqdm bar: a widget in Jupyter, text on a terminal, and nothing in a log or a pipe."""
    from tqdm.auto import tqdm

    hidden = None if show and not os.environ.get("TQDM_DISABLE") else True
    return tqdm(total=total, desc=task, unit=unit, disable=hidden, delay=1, leave=False)
