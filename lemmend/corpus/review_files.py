"""A review as a spreadsheet, or as a page that saves a corrections file.

Both hold the corrections that the export was made with, so that the new file can take the old one's place.
"""

from __future__ import annotations

import base64
import csv
import dataclasses
import hashlib
import io
from pathlib import Path
from typing import Any

import jinja2

from lemmend.corpus.corrections import as_cell, of_export
from lemmend.corpus.reader import Corpus
from lemmend.corpus.review import Item, Review
from lemmend.files import digest_of
from lemmend.text.catalogue import UNKNOWN, reasons
from lemmend.text.corrections import APPLIED, FILE_COLUMNS
from lemmend.text.shard import UPOS

TEMPLATES = Path(__file__).parent / "templates"
# What a curator reads comes first, in the order of the text.
_READ = ("group", "kind", "confidence", "rule", "field", "left", "before", "after", "right", "verdict", "sentence_id")
COLUMNS = tuple(name for name in FILE_COLUMNS if name != "unfit")
SHEET_COLUMNS = (*_READ, *(name for name in COLUMNS if name not in _READ))


def _earlier(corpus: Corpus) -> list[dict[str, Any]]:
    """The export keeps no text of a correction that did not fit, so only the others can be passed on."""
    return [vars(correction) for correction in of_export(corpus) if correction.outcome == APPLIED]


def as_sheet(corpus: Corpus, review: Review) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, SHEET_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    # They come first since a later row overrules an earlier one.
    writer.writerows(_cells(correction | {"kind": "earlier"}) for correction in _earlier(corpus))
    for number, group in enumerate(review.groups, 1):
        writer.writerows(_cells(dataclasses.asdict(item) | _sides(item) | {"group": number}) for item in group)
    return out.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads the file as Windows text.


def _sides(item: Item) -> dict[str, str]:
    """A lemma or tag is that of the last word on the left, and a break stands before the first on the right."""
    left = item.left + item.here * (item.field in ("lemma", "pos"))
    right = item.here * (item.field == "sentence") + item.right
    return {"left": left.strip(), "right": right.strip()}


def _cells(values: dict[str, Any]) -> dict[str, Any]:
    return {name: as_cell(value) if isinstance(value, str) else value for name, value in values.items()}


def _file_row(values: dict[str, Any]) -> list[str]:
    return [str(cell) for cell in _cells({name: values.get(name, "") for name in COLUMNS}).values()]


def as_page(corpus: Corpus, review: Review) -> bytes:
    items = [
        dataclasses.asdict(item) | {"group": number, "cells": _file_row(vars(item))}
        for number, group in enumerate(review.groups)
        for item in group
    ]
    why = reasons()
    data = {
        "export": digest_of(corpus.manifest["files"])[:16],
        "columns": COLUMNS,
        "earlier": list(map(_file_row, _earlier(corpus))),
        "reasons": {group[0].rule: why.get(group[0].rule, UNKNOWN) for group in review.groups},
        "tags": UPOS,
        "items": items,
    }
    script = (TEMPLATES / "review.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    page = environment.get_template("review.html")
    name = corpus.manifest["corpus"]
    return page.render(name=name, data=data, total=review.total, script=script, script_hash=script_hash).encode()
