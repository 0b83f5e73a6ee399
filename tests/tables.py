"""Token tables for tests, from a compact string.

Sentences are parted by ` | ` and tokens by spaces. A token is `word`, `word/TAG` or `word/lemma/TAG`; the lemma
defaults to the word in lower case and the tag to NOUN, NUM or PUNCT. Write a slash in a word as `\\/`, or alone.

    table("The/DET cats/cat/NOUN sat/sit/VERB . | It/PRON rained/rain/VERB .")
"""

from __future__ import annotations

import re
from pathlib import Path

import pyarrow as pa

from lemmend.tasks.validate import ReadOptions, from_table
from lemmend.text.shard import Shard

COLUMNS = ("id", "sid", "tid", "token", "lemma", "pos")
Row = tuple[str, int, int, str, str, str]


def token(item: str) -> tuple[str, str, str]:
    parts = re.split(r"(?<=[^\\])/(?=.)", item) if re.search(r"./[A-Z_$.,:`'-]+$", item) else [item]
    word, *rest = (part.replace("\\/", "/") for part in parts)
    guess = "NUM" if word[0].isdigit() else "NOUN" if any(c.isalnum() for c in word) else "PUNCT"
    return word, rest[0] if len(rest) == 2 else word.lower(), rest[-1] if rest else guess


def rows(text: str, doc_id: str = "doc") -> list[Row]:
    return [
        (doc_id, sid, tid, *token(item))
        for sid, sentence in enumerate(text.split(" | "), 1)
        for tid, item in enumerate(filter(None, sentence.split(" ")), 1)
    ]


def table(documents: str | dict[str, str]) -> pa.Table:
    """The Reader's six columns for one document, or for {doc_id: text}."""
    texts = {"doc": documents} if isinstance(documents, str) else documents
    found = [row for doc_id, text in texts.items() for row in rows(text, doc_id)]
    return pa.table(dict(zip(COLUMNS, zip(*found, strict=True), strict=True)))


def shard(documents: str | dict[str, str]) -> Shard:
    """What the validate stage makes of `table(documents)`."""
    return from_table(table(documents), ReadOptions())


def tsv(text: str, doc_id: str = "doc") -> str:
    return "".join("\t".join(map(str, row)) + "\n" for row in [COLUMNS, *rows(text, doc_id)])


def write(folder: Path, documents: dict[str, str]) -> Path:
    """Write `<doc_id>.pos` for each document, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for doc_id, text in documents.items():
        (folder / f"{doc_id}.pos").write_bytes(tsv(text, doc_id).encode())
    return folder
