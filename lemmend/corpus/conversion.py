"""An export's repaired text in the forms that other tools read."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus import Corpus
from lemmend.corpus.output import Document, Form, by_document, joined
from lemmend.corpus.parts import Part, in_any, parts, sentence_rows
from lemmend.corpus.restoration import POS, table_lines
from lemmend.text.arrays import encoded, numbers, run_starts, whole

WORDS = ("doc_id", "token", "lemma", "pos", "xpos", "zone", "section")
# Whatever some reader takes for the end of a line or cell.
BREAKS = r"\t\n\v\f\r\x1c-\x1f\x{85}\x{2028}\x{2029}"
JSON_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Text:
    """The chosen sentences of one part, and their tokens."""

    sentences: pa.Table
    tokens: pa.Table

    def per_sentence(self, pieces: pa.Array, separator: str = "") -> pa.LargeStringArray:
        """Each sentence's pieces, one a token, joined."""
        bounds = np.append(np.flatnonzero(numbers(self.tokens["token_id"]) == 1), len(pieces))
        lists = pa.LargeListArray.from_arrays(bounds, pieces.cast(pa.large_string()))
        return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))

    def spelt_out(self, words: pa.Array) -> pa.LargeStringArray:
        last = np.roll(numbers(self.tokens["token_id"]) == 1, -1)
        return self.per_sentence(joined(words, pc.if_else(numbers(self.tokens["space_after"]) & ~last, " ", "")))


def _each_word(column: pa.ChunkedArray, change: Callable[[pa.Array], pa.Array], null: str = "") -> pa.Array:
    codes, strings = encoded(column)
    return pa.concat_arrays([pa.array([null]), change(strings.cast(pa.string()))]).take(codes + 1)


def _one_line(strings: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(strings, f"[{BREAKS}]+", " ")


def _conllu_cell(strings: pa.Array) -> pa.Array:
    """Parsers split at two spaces as at a tab, and no cell may be empty."""
    cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(strings, f"[ {BREAKS}]+", " "))
    return pc.if_else(pc.equal(cells, ""), "_", cells)


def _json_string(strings: pa.Array) -> pa.Array:
    def escaped(text: str) -> str:
        return JSON_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])

    special = pc.match_substring_regex(strings, rf'["\\\pC{BREAKS}]')
    changed = pa.array(map(escaped, strings.filter(special).to_pylist()), pa.string())
    return pc.replace_with_mask(strings, special, changed)


def _json_value(column: pa.ChunkedArray) -> pa.Array:
    return _each_word(column, lambda strings: joined('"', _json_string(strings), '"').cast(pa.string()), "null")


def as_pos(text: Text) -> Iterator[Document]:
    tokens = text.tokens
    cells = {name: _each_word(tokens[name], _one_line) for name in ("token", "lemma", "pos")}
    rows = pa.table({"id": tokens["doc_id"], "sid": tokens["sentence_id"], "tid": tokens["token_id"], **cells})
    return by_document(tokens["doc_id"], table_lines(rows))


def as_conllu(text: Text) -> Iterator[Document]:
    tokens, sentences = text.tokens, text.sentences
    form, lemma, pos, xpos = (_each_word(tokens[name], _conllu_cell, "_") for name in ("token", "lemma", "pos", "xpos"))
    misc = pc.if_else(tokens["space_after"], "_", "SpaceAfter=No")
    words = joined(tokens["token_id"], "\t", form, "\t", lemma, "\t", pos, "\t", xpos, "\t_\t_\t_\t_\t", misc, "\n")

    doc_id, opens_document = sentences["doc_id"], run_starts(encoded(sentences["doc_id"])[0])
    newdoc = _each_word(doc_id, lambda ids: joined("# newdoc id = ", _one_line(ids), "\n").cast(pa.string()))
    name = _each_word(doc_id, lambda ids: pc.replace_substring_regex(ids, rf"[\pZ{BREAKS}]", "%20"))
    section = _each_word(
        sentences["section"], lambda names: joined("# section = ", _one_line(names), "\n").cast("utf8")
    )
    lines = joined(
        pc.if_else(opens_document, newdoc, ""),
        *("# sent_id = ", name, "-", sentences["sentence_id"], "\n"),
        *("# zone = ", sentences["zone"], "\n", section),
        *("# text = ", text.spelt_out(form), "\n"),
        *(text.per_sentence(words), "\n"),
    )
    return by_document(doc_id, lines)


def as_jsonl(text: Text) -> Iterator[Document]:
    tokens, sentences = text.tokens, text.sentences

    def listed(name: str) -> pa.Array:
        return text.per_sentence(_json_value(tokens[name]), ",")

    lines = joined(
        *('{"doc_id":', _json_value(sentences["doc_id"]), ',"sentence_id":', sentences["sentence_id"]),
        *(',"zone":', _json_value(sentences["zone"]), ',"section":', _json_value(sentences["section"])),
        *(',"text":"', text.spelt_out(_each_word(tokens["token"], _json_string))),
        *('","tokens":[', listed("token"), '],"lemmas":[', listed("lemma"), '],"pos":[', listed("pos")),
        *('],"space_after":[', text.per_sentence(whole(tokens["space_after"]), ","), "]}\n"),
    )
    return by_document(sentences["doc_id"], lines)


def as_txt(text: Text) -> Iterator[Document]:
    lines = joined(text.spelt_out(_each_word(text.tokens["token"], _one_line)), "\n")
    return by_document(text.sentences["doc_id"], lines)


FORMS: dict[str, tuple[Form, Callable[[Text], Iterator[Document]]]] = {
    "pos": (POS, as_pos),
    "conllu": (Form(".conllu"), as_conllu),
    "jsonl": (Form(".jsonl"), as_jsonl),
    "txt": (Form(".txt", between=b"\n"), as_txt),
}


def _text(part: Part, zones: Sequence[str]) -> Text:
    sentences = part.read("sentences", ["doc_id", "sentence_id", "zone", "section"], WORDS)
    names = ["doc_id", "sentence_id", "token_id", "token", "lemma", "pos", "xpos", "space_after"]
    tokens = part.read("tokens", names, WORDS)
    if not zones:
        return Text(sentences, tokens)
    chosen = in_any(sentences["zone"], zones)
    return Text(sentences.filter(chosen), tokens.filter(chosen.take(sentence_rows(tokens))))


def converted(corpus: Corpus, to: str, zones: Sequence[str] = ()) -> Iterator[Document]:
    """Each document that has a sentence in these zones, or in any."""
    for part in parts(corpus):
        text = _text(part, zones)
        if text.tokens.num_rows:
            yield from FORMS[to][1](text)
