"""The command's arguments and their help."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from linkml_utils.command.reports import MOST_IN_A_LINK
from linkml_utils.files.saving import format_of
from linkml_utils.simulation.model import Physics

PICTURES = (".png", ".pdf", ".svg")

_EPILOG = """\
examples:
  linkml-utils identify run.lammpstrj --plot run.png
  linkml-utils identify 1j85.pdb --chain A --closures 200
  linkml-utils locate rings.csv --beads 100 --json
  linkml-utils classify run.lammpstrj
  linkml-utils writhe ring_a.txt ring_b.txt --link
  linkml-utils simulate 5^2_1 --beads 60 --samples 100 -o links.lammpstrj

exit status:
  0  all is answered      1  a file or a frame has an error
  2  bad arguments        3  no errors, but some name is not proved
"""


def _whole(text: str, least: int = 1) -> int:
    if not text.strip().isdecimal() or int(text) < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
    return int(text)


_natural = partial(_whole, least=0)


def _listed(item: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    return lambda text: [item(part) for part in text.split(",")]


def _constant(name: str) -> Callable[[str], float]:
    def number(text: str) -> float:
        try:
            return getattr(Physics(**{name: float(text)}), name)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from error

    return number


def _picture(text: str) -> Path:
    if Path(text).suffix.lower() not in PICTURES:
        raise ArgumentTypeError(f"the name must end in {', '.join(PICTURES)}")
    return Path(text)


def _output(text: str) -> Path:
    try:
        format_of(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error
    return Path(text)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="linkml-utils",
        description="Name, locate, measure and simulate the knots and links of polymers.",
        epilog=_EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, arguments: Callable[[ArgumentParser], None]) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        arguments(sub)
        _shared(sub)
        return sub.add_argument

    add = command("identify", "name the knot or link in each frame", _files)
    add(
        "--closures",
        type=_natural,
        default=0,
        metavar="N",
        help="for open chains, also give each type's share of N random closures",
    )
    add("--seed", type=_natural, default=0, help="for those closures (default 0)")
    add = command("locate", "find the shortest knotted arc of each chain", _files)
    add(
        "--search",
        choices=("bottom-up", "top-down"),
        default="bottom-up",
        help="the shortest arc of all (default), or the shortest reached by trimming",
    )
    add(
        "--stride",
        type=_whole,
        metavar="N",
        help="beads between the ends tried first; 1 tries every arc (default up to 500 beads)",
    )
    add("--same-hand", action="store_true", help="reject arcs that close into the mirror image")
    add = command("classify", "guess the knot or link in each frame with a neural network", _files)
    add(
        "--no-relax",
        dest="relax",
        action="store_false",
        help="skip the relaxation: far faster, but only for thermal rings of about 100 beads",
    )
    add("--seed", type=_natural, default=0, help="for the relaxation (default 0)")
    command("writhe", "compute writhes and linking numbers", _files)
    command("simulate", "sample thermal conformations of a knot or link", _simulation)

    for name in ("identify", "classify", "writhe"):
        commands.choices[name].add_argument(
            "--chains",
            choices=("together", "apart"),
            help="treat the chains as one link, or give each chain and the linked pairs "
            f"(default: together for up to {MOST_IN_A_LINK} rings)",
        )
    return top


def _shared(sub: ArgumentParser) -> None:
    ends = sub.add_mutually_exclusive_group().add_argument
    ends("--closed", action="store_const", const=True, help="read the chains as rings")
    ends("--open", dest="closed", action="store_const", const=False, help="read them as open")
    add = sub.add_argument
    add("--json", action="store_true", help="print one JSON object per line, not a table")
    add("--plot", type=_picture, metavar="PICTURE", help=f"draw it: {', '.join(PICTURES)}")
    where = sub.add_mutually_exclusive_group().add_argument
    where("--cores", type=_whole, metavar="N", help="cores to use (default: all)")
    where("--scheduler", metavar="ADDRESS", help="work on the Dask cluster at tcp://HOST:PORT")
    add("--quiet", action="store_true", help="show no progress and no notes")


def _files(sub: ArgumentParser) -> None:
    add = sub.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="LAMMPS data or dump, XYZ, PDB, mmCIF, VECT, OBJ, KymoKnot, .npy, .npz or a table",
    )
    add("--link", action="store_true", help="the files are the components of one link")
    _reading(add, "--beads")


def _reading(add: Callable[..., Any], rows: str) -> None:
    add(
        rows,
        type=_listed(_whole),
        metavar="N[,N...]",
        help="rows per chain, to split stacked frames or chains",
    )
    add("--chain", type=_listed(str), metavar="A[,B...]", help="the protein chains to read")
    add("--columns", type=_listed(_natural), metavar="X,Y,Z", help="a table's columns, from 0")


def _simulation(sub: ArgumentParser) -> None:
    add = sub.add_argument
    add(
        "source",
        metavar="NAME|FILE",
        help="such as 3_1, m5^2_1 or 3_1#4_1, or a file to start from",
    )
    add(
        "-o",
        "--output",
        type=_output,
        action="append",
        required=True,
        metavar="FILE",
        help="where to write, once or more: .npz, .lammpstrj, .xyz, or .data for the last frame",
    )
    add("--force", action="store_true", help="replace output files that exist")
    add("--shards", metavar="FOLDER", help="keep finished runs here, and resume from them")
    add(
        "--beads",
        type=_listed(_whole),
        metavar="N[,N...]",
        help="per component (default: 100, or the file's own)",
    )
    add("--samples", type=_whole, metavar="N", help="frames to write (default 1)")
    add("--seed", type=_natural, default=0, help="fixes the result (default 0)")
    add("--engine", choices=("numba", "lammps"), help="default numba")
    add("--protocol", choices=("fast", "paper"), help="default fast")
    for name, symbol, meaning in (
        ("temperature", "T", "in Lennard-Jones units (default 1)"),
        ("stiffness", "K", "the bending constant (default 10)"),
        ("friction", "GAMMA", "the inverse damping time (default: the protocol's)"),
        ("timestep", "DT", "default 0.01, or less where the three above call for it"),
    ):
        add(f"--{name}", type=_constant(name), metavar=symbol, help=meaning)
    add("--starts", choices=("varied", "one"), help="starting shapes (default: the protocol's)")
    add("--runs", type=_whole, metavar="N", help="independent runs; 1 gives a time series")
    add("--warmup", type=_natural, metavar="STEPS", help="before a run's first frame")
    add("--every", type=_whole, metavar="STEPS", help="between a run's frames")
    _reading(add, "--rows")
