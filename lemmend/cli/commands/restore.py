"""lemmend restore: rebuild the input tables from an export."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from lemmend.cli.arguments import add_export_argument
from lemmend.terminal import counted, printable


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "restore",
        help="rebuild the input tables from an export",
        description="Undo every edit, and write one .pos file a document. Masked e-mail addresses stay masked.",
    )
    add_export_argument(parser)
    parser.add_argument("out", type=Path, metavar="OUT_DIR", help="the folder to write to")
    parser.add_argument("--force", action="store_true", help="replace files of the same names")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.output import write_folder
    from lemmend.corpus.reader import Corpus
    from lemmend.corpus.restoration import POS, restored

    corpus = Corpus(args.export)
    count = write_folder(corpus, restored(corpus), args.out, POS, args.force)
    print(f"Restored {counted(count, 'table')} to {printable(str(args.out))}")
    return 0
