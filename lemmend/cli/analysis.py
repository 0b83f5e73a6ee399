"""What `search`, `count`, `keyness` and `collocates` share: their options, and how the last three print."""

from __future__ import annotations

import argparse
import csv
import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from lemmend.cli.arguments import add_export_argument
from lemmend.terminal import printable

if TYPE_CHECKING:
    import pyarrow as pa

    from lemmend.corpus.frequencies import Options


def add_scope_arguments(parser: argparse.ArgumentParser, zone: str, required: bool = False) -> None:
    add_export_argument(parser)
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        required=required,
        metavar="COLUMN=VALUE",
        help="only these documents, by a key of the metadata or a column; also != < <= > >=; may be repeated",
    )
    parser.add_argument(
        "--zone", action="append", default=[], help=f"only this zone, or prose or all (default {zone}); may be repeated"
    )
    parser.add_argument("--limit", type=int, default=100, metavar="N", help="rows to print; 0 for all (default 100)")


def add_query_arguments(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument("query", nargs=nargs, metavar="QUERY", help="terms such as lemma=train, ADJ or net*")
    parser.add_argument("--case-sensitive", action="store_true", help="the query tells capitals from small letters")
    parser.add_argument("--hyphenated", action="store_true", help="climate also matches climate-related")


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--unit", choices=("word", "lemma"), help="what is listed (default word)")
    parser.add_argument("--keep-stop-words", action="store_true", help="list stop words too")
    parser.add_argument("--min-count", type=int, metavar="N", help="leave out rarer items")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print CSV")
    form.add_argument("--json", action="store_true", help="print a JSON list with an object a row")


def options_of(args: argparse.Namespace) -> Options:
    from lemmend.corpus.frequencies import Options

    names = {field.name for field in dataclasses.fields(Options)}
    return Options(**{name: value for name, value in vars(args).items() if name in names})


def print_rows(pieces: Iterator[pa.Table], args: argparse.Namespace) -> None:
    """The first piece has only the columns. Taking it does the work, so an error comes before any output."""
    names = next(pieces).column_names
    write = _write_json if args.json else _write_csv if args.csv else _write_table
    shown = write(names, (piece.to_pylist() for piece in pieces))
    sys.stdout.flush()
    if not shown:
        print("Nothing was found", file=sys.stderr)
    elif args.limit and shown >= args.limit:
        each = " of each group" if getattr(args, "by", None) else ""
        print(f"These are at most the first {args.limit:,} rows{each}; --limit 0 prints all", file=sys.stderr)


Batches = Iterable[list[dict[str, Any]]]


def _write_json(names: list[str], batches: Batches) -> int:
    shown = 0
    print("[", end="")
    for row in (row for rows in batches for row in rows):
        print(",\n" if shown else "", json.dumps(row), sep="", end="")
        shown += 1
    print("]")
    return shown


def _write_csv(names: list[str], batches: Batches) -> int:
    from lemmend.corpus.output import no_formula

    def cell(value: Any) -> Any:
        return no_formula(printable(value)) if isinstance(value, str) else value

    shown, writer = 0, csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(cell, names))
    for rows in batches:
        writer.writerows(map(cell, row.values()) for row in rows)
        shown += len(rows)
    return shown


def _write_table(names: list[str], batches: Batches) -> int:
    """Each batch is aligned on its own, so that a long list need not be held."""
    shown = 0
    for rows in batches:
        columns = []
        for name in names:
            values = [row[name] for row in rows]
            label = name in names[: names.index("item") + 1]
            cells = [printable(name), *(_cell(value, label) for value in values)]
            width = min(max(map(len, cells)), 60)
            columns.append([cell.ljust(width) if label else cell.rjust(width) for cell in cells[1 if shown else 0 :]])
        print("\n".join(map("  ".join, zip(*columns, strict=True))))
        shown += len(rows)
    return shown


def _cell(value: Any, label: bool) -> str:
    if value is None:
        return "-"
    return printable(str(value)) if label else f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
