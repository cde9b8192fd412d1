"""Running `identify`, `locate`, `classify` or `writhe` over files, a few frames at a time."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from linkml_utils.command.output import FAILED, UNPROVED, Printer, cell, complain, printable, say
from linkml_utils.command.reports import REPORTS, Record, Report, search_options
from linkml_utils.conformations import Conformations
from linkml_utils.files import stream
from linkml_utils.files.frames import CHUNK_BEADS
from linkml_utils.progress import progress_bar

MOST_PLOTTED = 12  # files, each of which takes a row of the picture
# Beads analysed between updates of the output.
_STEP_BEADS = {"identify": 200_000, "classify": 12_800, "locate": 20_000, "writhe": 200_000}


def analyse(options: Namespace) -> int:
    """Print every file's records, going on past a broken one, and return the exit status."""
    sources = [options.files] if options.link else [[path] for path in options.files]
    if options.plot and len(sources) > MOST_PLOTTED:
        raise ValueError(f"--plot draws at most {MOST_PLOTTED} files, not {len(sources)}")
    report, titles = REPORTS[options.command], [" + ".join(paths) for paths in sources]
    printer = Printer(report.columns, titles, options.json)
    failed, unproved, pictured = False, False, []
    for title, paths in zip(titles, sources, strict=True):
        history: dict[str, list[tuple]] = {field: [] for field in report.plotted}
        try:
            for number, (curves, records) in enumerate(_steps(title, paths, report, options)):
                if options.plot and not number:
                    pictured.append((printable(title), curves[0], history))
                for record in records:
                    printer.show(record)
                    failed |= bool(record.get("error"))
                    unproved |= record.get("name") == "unknown"
                    for field in history if options.plot else ():
                        if record.get(field) is not None:
                            history[field].append((record["frame"], record[field]))
        except BrokenPipeError:
            raise
        except (ValueError, OSError, MemoryError) as error:
            complain(error, paths)
            failed = True
    if pictured:
        from linkml_utils.plots.overview import save_overview

        save_overview(pictured, options.plot, **search_options(options))
    return FAILED if failed else UNPROVED if unproved else 0


def _steps(
    title: str, paths: list[str], report: Report, options: Namespace
) -> Iterator[tuple[Conformations, list[Record]]]:
    """Successive frames with their records. Notes are said on the way, each once."""
    chosen = {key: getattr(options, key) for key in ("closed", "beads", "chain", "columns")}
    beads = CHUNK_BEADS if options.scheduler else _STEP_BEADS[options.command]
    done, said, doubted = 0, set(), False
    with progress_bar(None, options.command, "frame", not options.quiet) as bar:
        for chunk in stream(paths, **chosen):
            size = max(1, beads // sum(chunk.sizes))
            for at in range(0, len(chunk), size):
                curves = chunk[at : at + size]
                records = list(report.records(curves, options))
                notes = [note for note in curves.notes if note not in said]
                if curves.guessed and not (doubted or options.quiet):
                    notes += (doubts := _doubts(curves, records, done, report, options))
                    doubted = bool(doubts)
                said.update(notes)
                with bar.external_write_mode():
                    for note in () if options.quiet else notes:
                        say(f"note: {title}: {note}")
                    about = {"file": title, "guessed": curves.guessed}
                    yield curves, [about | r | {"frame": done + r["frame"]} for r in records]
                done += len(curves)
                bar.update(len(curves))


def _doubts(
    curves: Conformations, records: list[Record], done: int, report: Report, options: Namespace
) -> list[str]:
    """A note, if the answer depends on a guess about which chains are rings."""

    def answers(some: list[Record]) -> set[tuple]:
        keys = ("components", *(key for key in report.columns if key != "probability"))
        return {(r["frame"], *(cell(r.get(key)) for key in keys)) for r in some}

    flipped = tuple(not ring and n > 2 for ring, n in zip(curves.rings, curves.sizes, strict=True))
    apart = len({tuple(record["components"]) for record in records}) > 1
    same = Namespace(**vars(options) | {"chains": "apart" if apart else "together", "closures": 0})
    other = list(report.records(replace(curves, closed=flipped), same))
    if not (changed := answers(records) ^ answers(other)):
        return []
    return [
        "the file does not say whether it holds rings or open chains, and the answer for frame "
        f"{done + min(changed)[0]} depends on it: pass --closed or --open"
    ]
