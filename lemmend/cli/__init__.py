"""The command line. Each module in commands/ is one command."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence

import lemmend
from lemmend.errors import LemmendError
from lemmend.terminal import printable

# In the order of the help: making a corpus, looking at it, passing it on, and looking after it.
COMMANDS = (
    *("run", "status", "review", "explain", "search", "count", "keyness", "collocates"),
    *("convert", "restore", "release", "publish", "verify", "diff", "serve", "prune"),
)
INTERRUPTED = 130
PIPE_CLOSED = 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lemmend",
        description=lemmend.__doc__,
        epilog="Exit status: 0 all passed; 3 exported, with documents in quarantine; 1 halted or failed; 2 usage.",
    )
    parser.add_argument("--version", action="version", version=f"lemmend {lemmend.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        importlib.import_module(f"lemmend.cli.commands.{name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is ours.
        gc.set_threshold(200_000, 100, 100)  # Libraries are many objects and no garbage.
        atexit.register(gc.freeze)  # Spares the last collection, of everything that Prefect has loaded.
    try:
        args = build_parser().parse_args(argv)
        status: int = args.handler(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (LemmendError, OSError) as error:
        print("lemmend:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return error.exit_status if isinstance(error, LemmendError) else 1
    except KeyboardInterrupt:
        print("lemmend: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status
