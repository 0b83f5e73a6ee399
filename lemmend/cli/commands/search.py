"""lemmend search: a concordance."""

from __future__ import annotations

import argparse
import json
import sys
from itertools import islice
from typing import TYPE_CHECKING, Any

from lemmend.cli import analysis
from lemmend.errors import UsageError
from lemmend.terminal import counted, printable

if TYPE_CHECKING:
    from lemmend.corpus.concordance import Line

EXAMPLES = """\
A query has one term a token, and a match stays within a sentence:
  'neural network*'       words in any case; * stands for any characters
  'lemma=train'           a lemma
  'ADJ NOUN|PROPN'        UPOS tags in capitals; | parts alternatives
  'lemma=run&pos=NOUN'    both at once; the fields are word, lemma, pos and xpos
  'pos!=NOUN'             anything else
  'as * as'               * or [] alone is any token, and \\* is an asterisk
  'not []{0,3} but'       any term may be repeated, from the first number to the second"""
MAX_WIDTH = 1000


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "search",
        help="print a concordance by word, lemma or tag pattern",
        description="Print each match of QUERY with the text around it.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    analysis.add_scope_arguments(parser, "all")
    analysis.add_query_arguments(parser)
    parser.add_argument("--doc", action="append", default=[], metavar="DOC_ID", help="only this document; likewise")
    parser.add_argument("--sort", choices=("left", "match", "right"), help="order the lines by these words")
    parser.add_argument("--width", type=int, default=40, metavar="N", help="characters on each side (default 40)")
    parser.add_argument("--count", action="store_true", help="print only the number of matches")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.concordance import BATCH_LINES, Concordance
    from lemmend.corpus.matching import Scope
    from lemmend.corpus.parts import known_documents, known_zones
    from lemmend.corpus.query import parse
    from lemmend.corpus.reader import Corpus
    from lemmend.corpus.subcorpora import chosen

    if args.limit < 0 or not 0 <= args.width <= MAX_WIDTH:
        raise UsageError(f"--limit must be 0 or more, and --width from 0 to {MAX_WIDTH}")
    terms, corpus = parse(" ".join(args.query), args.case_sensitive, args.hyphenated), Corpus(args.export)
    scope = Scope(corpus, chosen(corpus, args.where) & known_documents(corpus, args.doc), known_zones(args.zone))
    limit = 0 if args.count else args.limit or sys.maxsize
    found = Concordance(scope, terms, limit, args.width, None if args.count else args.sort)
    lines = iter(found)
    while batch := list(islice(lines, BATCH_LINES)):
        _print(batch, args)
    if args.count:
        print(found.total)
    else:
        more = f", of which these are the first {limit:,}; --limit 0 prints all" if found.total > limit else ""
        sys.stdout.flush()
        print(f"{counted(found.total, 'match', 'es')}{more}", file=sys.stderr)
    return 0


def _print(lines: list[Line], args: argparse.Namespace) -> None:
    """Print the lines, aligned with each other."""
    places = [f"{printable(line.doc_id)}:{line.sentence_id}" for line in lines]
    widest = max(map(len, places), default=0)
    for place, line in zip(places, lines, strict=True):
        left, match, right = map(printable, (line.left, line.match, line.right))
        print(json.dumps(line._asdict()) if args.json else f"{place:<{widest}}  {left:>{args.width}}[{match}]{right}")
