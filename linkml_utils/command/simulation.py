"""The command `simulate`."""

import json
from argparse import Namespace
from pathlib import Path

from linkml_utils.command.output import printable, say
from linkml_utils.conformations import Conformations
from linkml_utils.files import ReadError, read, save
from linkml_utils.files.saving import format_of
from linkml_utils.simulation import sampling
from linkml_utils.writhe import writhe

_PASSED_ON = (
    *("beads", "samples", "seed", "engine", "protocol", "temperature", "stiffness", "friction"),
    *("timestep", "starts", "runs", "warmup", "every", "closed"),
)


def _read(options: Namespace) -> Conformations:
    chosen = {key: getattr(options, key) for key in ("closed", "chain", "columns")}
    try:
        return read(options.source, beads=options.rows, **chosen)
    except ReadError as error:  # here --beads is the length to simulate
        raise ReadError(str(error).replace(" beads=", " --rows ")) from error


def simulate(options: Namespace) -> int:
    for path in options.output:
        if path.exists() and not options.force:
            raise ValueError(f"{path} exists: pass --force to replace it")
        path.parent.mkdir(parents=True, exist_ok=True)  # to fail before the work, not after it
    source: str | Conformations = options.source
    if Path(options.source).suffix or Path(options.source).is_file():  # no name has a full stop
        source = start = _read(options)
        guess = f"read as {'closed' if start.closed else 'open'}: pass --closed or --open to say"
        for note in () if options.quiet else start.notes + (guess,) * start.guessed:
            say(f"note: {options.source}: {note}")
    chosen = {key: value for key in _PASSED_ON if (value := getattr(options, key)) is not None}
    if options.beads and len(options.beads) == 1:
        chosen["beads"] = options.beads[0]
    how = {"shards": options.shards, "cores": options.cores, "progress": not options.quiet}
    curves = sampling.simulate(source, **how, **chosen)

    for path in options.output:
        kind = format_of(path)
        written = curves[-1] if kind == ".data" else curves
        save(written, path, record={"source": options.source} | chosen if kind == ".npz" else None)
        about = {"frames": len(written), "sizes": curves.sizes, "closed": curves.closed}
        about |= {"replaced": curves.replaced}
        if options.json:
            print(json.dumps({"file": str(path)} | about))
        else:
            print(printable(f"{path}: " + ", ".join(f"{key} {about[key]}" for key in about)))
    if options.plot:
        from linkml_utils.plots.overview import save_overview

        history = {"writhe": list(enumerate(writhe(curves, cores=options.cores)))}
        save_overview([(printable(options.source), curves[0], history)], options.plot)
    return 0
