"""An export's repaired text in the forms that other tools read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.excerpt import BREAKS, Excerpt, each_word, json_string, json_value, one_line
from lemmend.corpus.output import Document, Form, by_document, joined
from lemmend.corpus.parts import PROSE, parts
from lemmend.corpus.passages import as_passages
from lemmend.corpus.reader import Corpus
from lemmend.corpus.restoration import POS, table_lines
from lemmend.corpus.vertical import as_vertical
from lemmend.text.arrays import whole


def _conllu_cell(strings: pa.Array) -> pa.Array:
    """Parsers split at two spaces as at a tab, and no cell may be empty."""
    cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(strings, f"[ {BREAKS}]+", " "))
    return pc.if_else(pc.equal(cells, ""), "_", cells)


def as_pos(text: Excerpt) -> Iterator[Document]:
    tokens = text.tokens
    cells = {name: each_word(tokens[name], one_line) for name in ("token", "lemma", "pos")}
    rows = pa.table({"id": tokens["doc_id"], "sid": tokens["sentence_id"], "tid": tokens["token_id"], **cells})
    return by_document(tokens["doc_id"], table_lines(rows))


def as_conllu(text: Excerpt) -> Iterator[Document]:
    tokens, sentences = text.tokens, text.sentences
    form, lemma, pos, xpos = (each_word(tokens[name], _conllu_cell, "_") for name in ("token", "lemma", "pos", "xpos"))
    misc = pc.if_else(tokens["space_after"], "_", "SpaceAfter=No")
    words = joined(tokens["token_id"], "\t", form, "\t", lemma, "\t", pos, "\t", xpos, "\t_\t_\t_\t_\t", misc, "\n")

    doc_id = sentences["doc_id"]
    newdoc = each_word(doc_id, lambda ids: joined("# newdoc id = ", one_line(ids), "\n").cast(pa.string()))
    name = each_word(doc_id, lambda ids: pc.replace_substring_regex(ids, rf"[\pZ{BREAKS}]", "%20"))
    section = each_word(sentences["section"], lambda names: joined("# section = ", one_line(names), "\n").cast("utf8"))
    lines = joined(
        pc.if_else(text.opens_document, newdoc, ""),
        pc.if_else(text.opens_paragraph & (text.paragraph >= 0), "# newpar\n", ""),
        *("# sent_id = ", name, "-", sentences["sentence_id"], "\n"),
        *("# zone = ", sentences["zone"], "\n", section),
        *("# text = ", text.spelt_out(form), "\n"),
        *(text.per_sentence(words), "\n"),
    )
    return by_document(doc_id, lines)


def as_jsonl(text: Excerpt) -> Iterator[Document]:
    tokens, sentences = text.tokens, text.sentences

    def listed(name: str) -> pa.Array:
        return text.per_sentence(json_value(tokens[name]), ",")

    lines = joined(
        *('{"doc_id":', json_value(sentences["doc_id"]), ',"sentence_id":', sentences["sentence_id"]),
        *(',"paragraph_id":', sentences["paragraph_id"].cast(pa.string()).fill_null("null")),
        *(',"zone":', json_value(sentences["zone"]), ',"section":', json_value(sentences["section"])),
        *(',"text":"', text.spelt_out(each_word(tokens["token"], json_string))),
        *('","tokens":[', listed("token"), '],"lemmas":[', listed("lemma"), '],"pos":[', listed("pos")),
        *('],"space_after":[', text.per_sentence(whole(tokens["space_after"]), ","), "]}\n"),
    )
    return by_document(sentences["doc_id"], lines)


def as_txt(text: Excerpt) -> Iterator[Document]:
    gap = pc.if_else(text.opens_paragraph & ~text.opens_document, "\n", "")
    lines = joined(gap, text.spelt_out(each_word(text.tokens["token"], one_line)), "\n")
    return by_document(text.sentences["doc_id"], lines)


Writer = Callable[[Excerpt], Iterator[Document]]
FORMS: dict[str, tuple[Form, Writer]] = {
    "pos": (POS, as_pos),
    "conllu": (Form(".conllu"), as_conllu),
    "jsonl": (Form(".jsonl"), as_jsonl),
    "txt": (Form(".txt", between=b"\n\n"), as_txt),
    "vrt": (Form(".vrt"), as_vertical),
}


def converted(corpus: Corpus, to: str, zones: Sequence[str] = ()) -> Iterator[Document]:
    """Each document that has a sentence in these zones, or in any."""
    return _written(corpus, zones, FORMS[to][1])


def passages(corpus: Corpus, size: int, zones: Sequence[str] = ()) -> Iterator[Document]:
    return _written(corpus, zones or [PROSE], partial(as_passages, size=size))


def _written(corpus: Corpus, zones: Sequence[str], write: Writer) -> Iterator[Document]:
    for part in parts(corpus):
        text = Excerpt(part, zones)
        if text.chosen.any():
            yield from write(text)
