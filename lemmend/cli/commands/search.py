"""lemmend search: a concordance."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lemmend.errors import UsageError
from lemmend.terminal import printable

if TYPE_CHECKING:
    from lemmend.corpus.concordance import Line

EXAMPLES = """\
A query has one term a token, and a match stays within a sentence:
  'neural network*'       words in any case; * stands for any characters
  'lemma=train'           a lemma
  'ADJ NOUN|PROPN'        UPOS tags in capitals; | parts alternatives
  'lemma=run&pos=NOUN'    both at once; the fields are word, lemma, pos and xpos
  'as * as'               * alone is any token, and \\* is an asterisk"""
MAX_WIDTH = 1000


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "search",
        help="print a concordance by word, lemma or tag pattern",
        description="Print each match of QUERY with the text around it.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("export", type=Path, metavar="EXPORT", help="an export or a release")
    parser.add_argument("query", nargs="+", metavar="QUERY")
    parser.add_argument("--limit", type=int, default=100, metavar="N", help="lines to print; 0 for all (default 100)")
    parser.add_argument("--width", type=int, default=40, metavar="N", help="characters on each side (default 40)")
    parser.add_argument("--zone", action="append", default=[], help="only this zone, such as body; may be repeated")
    parser.add_argument("--doc", action="append", default=[], metavar="DOC_ID", help="only this document; likewise")
    parser.add_argument("--case-sensitive", action="store_true", help="tell capitals from small letters")
    parser.add_argument("--count", action="store_true", help="print only the number of matches")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus import Corpus
    from lemmend.corpus.concordance import Search, lines
    from lemmend.corpus.parts import known_documents, known_zones
    from lemmend.corpus.query import parse

    if args.limit < 0 or not 0 <= args.width <= MAX_WIDTH:
        raise UsageError(f"--limit must be 0 or more, and --width from 0 to {MAX_WIDTH}")
    terms, corpus = parse(" ".join(args.query), args.case_sensitive), Corpus(args.export)
    search = Search(terms, known_zones(args.zone), known_documents(corpus, args.doc))
    limit = 0 if args.count else args.limit or sys.maxsize
    total, waiting = 0, list["Line"]()
    for part, count, starts in search.matches(corpus, limit):
        shown = starts[: max(limit - total, 0)]
        total += count
        for line in lines(part, shown, len(terms), args.width) if len(shown) else ():
            waiting.append(line)
            if len(waiting) == 10_000:
                _print(waiting, args)
    _print(waiting, args)
    if args.count:
        print(total)
    else:
        more = f", of which these are the first {limit:,}; --limit 0 prints all" if total > limit else ""
        sys.stdout.flush()
        print(f"{total:,} {'match' if total == 1 else 'matches'}{more}", file=sys.stderr)
    return 0


def _print(waiting: list[Line], args: argparse.Namespace) -> None:
    """Print the lines, aligned with each other, and empty the list."""
    places = [f"{printable(line.doc_id)}:{line.sentence_id}" for line in waiting]
    widest = max(map(len, places), default=0)
    for place, line in zip(places, waiting, strict=True):
        left, match, right = map(printable, (line.left, line.match, line.right))
        print(json.dumps(line._asdict()) if args.json else f"{place:<{widest}}  {left:>{args.width}}[{match}]{right}")
    waiting.clear()
