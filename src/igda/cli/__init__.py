"""The command line. Results go to standard output; progress and messages to standard error."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from igda.cli.parser import build_parser
from igda.cli.terminal import say
from igda.graphs.errors import IgdaError


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The belief's matrices are small, and BLAS threads slow them fivefold on busy cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # collections take a sixth of the time of the imports
    parser = build_parser()
    args, unread = parser.parse_known_args(argv)
    if args.command == "withdraw":  # argparse gives up on optional names that follow a flag
        args.pair, unread = [*args.pair, *(word for word in unread if word != "--")], []
    if unread and args.command != "bench":
        parser.error(f"unrecognized arguments: {' '.join(unread)}")
    try:
        if args.command == "bench":
            # By name, since the evaluation is built on igda and not the other way round.
            import_module("igda.evals.bench.command").main(unread)
        else:
            from igda.cli import commands

            getattr(commands, args.command)(args)
        sys.stdout.flush()
    except IgdaError as error:
        say(f"igda: {error}")
        return 1
    except KeyboardInterrupt:
        say("\nigda: Stopped. With a study file, the same command goes on from here.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
