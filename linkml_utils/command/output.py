"""What the command prints: answers on standard output, and all else on standard error."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from numba.core import event

from linkml_utils.command.reports import Record

FAILED, UNPROVED = 1, 3
_MOST_LISTED = 4


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that it cannot steer a terminal."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    )


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def in_options(message: str) -> str:
    """A message with the arguments of functions spelt as the command's options."""
    message = message.replace("closed=True", "--closed").replace("closed=False", "--open")
    named = r"(?<!\S)(beads|chain|columns|engine|every|starts|warmup)= ?"
    return re.sub(named, r"--\1 ", message).rstrip()


def complain(error: Exception, paths: Sequence[str] = ()) -> None:
    """Say in one line what went wrong with these files."""
    where, cause = " + ".join(paths), str(error)
    if isinstance(error, OSError) and error.filename:
        where, cause = str(error.filename), str(error.strerror)
    for path in paths:
        if cause.startswith(f"{path}: "):
            where, cause = path, cause.removeprefix(f"{path}: ")
    cause = in_options(cause)
    say(f"error: {where}: {cause}" if where else f"error: {cause}")


class _Announcer(event.Listener):
    def __init__(self, quiet: bool) -> None:
        self.done = quiet

    def on_start(self, _: Any) -> None:
        if not self.done:
            self.done = True
            say("note: compiling for this machine, which takes a while but happens only once")

    def on_end(self, _: Any) -> None:
        pass


def announce_compiling(quiet: bool) -> Any:
    """A context in which numba's first compilation is announced."""
    return event.install_listener("numba:compile", _Announcer(quiet))


def cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(cell, value)) or "-"
    if isinstance(value, float):
        return f"{value:z.3f}"
    return "-" if value is None else str(value)


def _remarks(record: Record) -> str:
    remarks = [f"error: {record['error']}"] if record.get("error") else []
    if record.get("closure"):
        remarks.append("by closure")
    if record.get("certain") is False and (names := record["candidates"]):
        remarks.append(f"may be {_some(names)}")
    if record.get("outside", 0) > 0.5 and not record["error"]:
        remarks.append("probably none of the network's classes")
    if shares := record.get("shares"):
        remarks.append(_some([f"{name} {share:.0%}" for name, share in shares.items()]))
    if record.get("length") and not record["exhaustive"]:
        remarks.append("refined from a grid")
    return "; ".join(remarks)


def _some(texts: Sequence[str]) -> str:
    return ", ".join(texts[:_MOST_LISTED]) + ", ..." * (len(texts) > _MOST_LISTED)


class Printer:
    """Prints records as they come, as JSON lines or under one heading."""

    def __init__(self, columns: tuple[str, ...], files: Sequence[str], as_json: bool) -> None:
        self.columns, self.as_json, self.begun = columns, as_json, False
        titles = [column.replace("_", " ") for column in columns]
        self.heading = ["file", "frame", "chains", "read as", *titles, "remarks"]
        self.widths = [max(4, *map(len, files)), 5, 6, 14, *(max(9, len(t)) for t in titles), 0]

    def _line(self, cells: Sequence[str]) -> None:
        print(printable("  ".join(map(str.ljust, cells, self.widths)).rstrip()))

    def show(self, record: Record) -> None:
        if self.as_json:
            print(json.dumps(record))
            return
        if not self.begun:
            self.begun = True
            self._line(self.heading)
        form = {True: "ring", False: "open"}.get(record["closed"], "mixed")
        place = [cell(record[key]) for key in ("file", "frame", "components")]
        answers = [cell(record.get(column)) for column in self.columns]
        self._line([*place, form + " (guessed)" * record["guessed"], *answers, _remarks(record)])
