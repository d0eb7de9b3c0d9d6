"""The `blueproof` command.

A subcommand is a module with `add_to(subparsers)`, which sets `run`. Each is imported on every call, so it
imports what is slow inside `run`.
"""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from blueproof import __version__
from blueproof.cli import check, exercise, explain, grade, init, listing, replay

SUBCOMMANDS = (check, init, explain, exercise, grade, listing, replay)

WRONG_CALL = 2
INTERRUPTED = 130  # as a shell reports SIGINT
CLOSED_PIPE = 141  # and SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        # The process is ours. Trees and polynomials have no cycles, so looking for them is mostly wasted.
        gc.set_threshold(100_000, 50)
        atexit.register(gc.freeze)
    parser = ArgumentParser(prog="blueproof", description="Check matrix-algebra derivations.")
    parser.add_argument("--version", action="version", version=f"blueproof {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for subcommand in SUBCOMMANDS:
        subcommand.add_to(subparsers)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has Greek letters
    try:
        call = parser.parse_args(arguments)
        status: int = call.run(call)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again as it exits, and would report the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return _refuse("interrupted", INTERRUPTED)
    except (OSError, ValueError) as error:
        return _refuse(str(error), WRONG_CALL)
    except Exception as error:
        return _refuse(f"internal error, please report this input: {error!r:.200}", WRONG_CALL)
    return status


def _refuse(message: str, status: int) -> int:
    from blueproof.terminal import escaped

    print(f"blueproof: {escaped(message)}", file=sys.stderr)
    return status
