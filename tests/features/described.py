"""Features of texts exactly as written, with no repairs before them.

The notation is that of tables.py. A sentence may open with its zone, as in `@front`; otherwise it is body.
Before that, `¶` opens a paragraph.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa
import tables

from lemmend.tasks.features import FeatureOptions, corpus_tables, describe
from lemmend.text.shard import SENTENCES, TOKENS, Shard


def rebuilt(texts: dict[str, str], foreign: Collection[str] = ()) -> Shard:
    """A shard as the sentences stage would leave it."""
    tokens, sentences = [], []
    for doc_id, text in sorted(texts.items()):
        paragraph_id = section = None
        for sentence_id, sentence in enumerate(filter(None, text.split(" | ")), 1):
            items = sentence.removeprefix("¶").split()
            paragraph_id = (paragraph_id or 0) + 1 if sentence.startswith("¶") else paragraph_id
            zone = items.pop(0)[1:] if items[0].startswith("@") else "body"
            parsed = [tables.token(item) for item in items]
            where = {"doc_id": doc_id, "sentence_id": sentence_id}
            written = re.sub(r" (?=[.,;:)\]])|(?<=[(\[]) ", "", " ".join(word for word, _, _ in parsed))
            section = written if zone == "heading" else section
            sentences.append({**where, "text": written, "zone": zone, "section": section, "paragraph_id": paragraph_id})
            for token_id, (word, lemma, pos) in enumerate(parsed, 1):
                written = written.lstrip().removeprefix(word)
                columns = {"token": word, "lemma": lemma, "pos": pos, "space_after": written[:1] in ("", " ")}
                tokens.append({**where, "token_id": token_id, **columns})
    documents = {"doc_id": sorted(texts), "language": ["other" if name in foreign else "en" for name in sorted(texts)]}
    return Shard(
        pa.table(documents, pa.schema(dict.fromkeys(documents, pa.string()))),
        pa.Table.from_pylist(tokens, TOKENS),
        sentences=pa.Table.from_pylist(sentences, SENTENCES),
    )


def document(text: str, *, english: bool = True, **options: Any) -> dict[str, Any]:
    shard = rebuilt({"doc": text}, () if english else ["doc"])
    return describe(shard, FeatureOptions(**options)).documents.to_pylist()[0]


def sentence(text: str, *, english: bool = True) -> dict[str, Any]:
    return describe(rebuilt({"doc": text}, () if english else ["doc"]), FeatureOptions()).sentences.to_pylist()[0]


def summed(shards: Sequence[Shard], options: FeatureOptions) -> dict[str, list[dict[str, Any]]]:
    rows: dict[str, list[dict[str, Any]]] = {}
    for name, piece in corpus_tables(lambda name: (shard.partials[name] for shard in shards), options):
        rows.setdefault(name, []).extend(piece.to_pylist())
    return rows


def corpus(texts: dict[str, str], foreign: Collection[str] = (), **options: Any) -> dict[str, list[dict[str, Any]]]:
    chosen = FeatureOptions(**options)
    return summed([describe(rebuilt(texts, foreign), chosen)], chosen)
