"""The command `linkml-utils`."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext

from linkml_utils.command.analysis import analyse
from linkml_utils.command.cluster import connected
from linkml_utils.command.options import parser
from linkml_utils.command.output import FAILED, announce_compiling, complain, in_options, say
from linkml_utils.command.simulation import simulate


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    options = parser().parse_args(arguments)
    try:
        cluster = connected(options.scheduler) if options.scheduler else nullcontext()
        with announce_compiling(options.quiet), cluster, warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: say(in_options(f"warning: {text}"))
            status = simulate(options) if options.command == "simulate" else analyse(options)
            sys.stdout.flush()
            return status
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, MemoryError, RuntimeError, ModuleNotFoundError) as error:
        complain(error)
        return FAILED
