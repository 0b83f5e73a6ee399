"""lemmend explain: a sentence before and after, with each edit and its reason."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from lemmend.cli.arguments import add_export_argument
from lemmend.terminal import printable

if TYPE_CHECKING:
    from lemmend.corpus.explanation import Edit, Explained


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "explain",
        help="show sentences before and after, with each edit and its reason",
        description="Show one sentence, or all of a document. In the input, ¶ marks a sentence break.",
    )
    add_export_argument(parser)
    parser.add_argument("doc_id", metavar="DOC_ID")
    parser.add_argument("sentence_id", type=int, nargs="?", metavar="SENTENCE_ID", help="from 1, as in the export")
    parser.add_argument("--json", action="store_true", help="print one JSON object a sentence")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.explanation import explain
    from lemmend.corpus.reader import Corpus

    count = 0
    for sentence in explain(Corpus(args.export), args.doc_id, args.sentence_id):
        if args.json:
            print(json.dumps(asdict(sentence)))
        else:
            print("\n" * bool(count) + "\n".join(map(printable, _described(sentence))))
        count += 1
    if not count and not args.json:
        print(f"No token of {printable(args.doc_id)} is left; the table `edits` has the removals.")
    return 0


def _described(sentence: Explained) -> Iterator[str]:
    zone = f"{sentence.zone}, under “{sentence.section}”" if sentence.section else sentence.zone
    yield f"Sentence {sentence.sentence_id} ({zone}; input rows {sentence.first_row} to {sentence.last_row})"
    yield f"  before  {sentence.before}"
    yield f"  after   {sentence.after}"
    for rule, reason in dict.fromkeys((edit.rule, edit.reason) for edit in sentence.edits):
        yield f"  {rule}: {reason}"
        yield from (f"    row {edit.source_row}  {_change(edit)}" for edit in sentence.edits if edit.rule == rule)


def _change(edit: Edit) -> str:
    if edit.is_rejection:
        kept = {
            "token": edit.before,
            "order": edit.before,
            "sentence": f"{'the' if edit.before else 'no'} break before {edit.token}",
        }
        return f"kept {kept.get(edit.field, f'{edit.field} of {edit.token}: {edit.before}')}"
    if edit.field in ("zone", "language"):
        return f"{edit.field}: {edit.before} → {edit.after}"
    if edit.field == "sentence":
        return f"break {'added' if edit.after else 'removed'} before {edit.token}"
    change = f"{edit.before} → {edit.after or '(removed)'}"
    return change if edit.field in ("token", "order") else f"{edit.field} of {edit.token}: {change}"
