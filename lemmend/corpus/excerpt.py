"""What every form of `convert` is written from."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.output import joined
from lemmend.corpus.parts import PartFiles, in_zones, sentence_rows
from lemmend.text.arrays import Bools, Ints, encoded, numbers, run_starts

WORDS = ("doc_id", "token", "lemma", "pos", "xpos", "zone", "section")
# Whatever some reader takes for the end of a line or cell.
BREAKS = r"\t\n\v\f\r\x1c-\x1f\x{85}\x{2028}\x{2029}"
JSON_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Excerpt:
    """The chosen sentences of one part, and their tokens."""

    part: PartFiles
    zones: Sequence[str]

    @cached_property
    def chosen(self) -> Bools:
        return in_zones(self.part.read("sentences", ["zone", "prose"], ["zone"]), self.zones)

    @cached_property
    def sentences(self) -> pa.Table:
        names = ["doc_id", "sentence_id", "paragraph_id", "zone", "section"]
        return self.part.read("sentences", names, WORDS).filter(self.chosen)

    @cached_property
    def tokens(self) -> pa.Table:
        names = ["doc_id", "sentence_id", "token_id", "token", "lemma", "pos", "xpos", "space_after"]
        tokens = self.part.read("tokens", names, WORDS)
        return tokens if self.chosen.all() else tokens.filter(self.chosen.take(sentence_rows(tokens)))

    @cached_property
    def opens_document(self) -> Bools:
        return run_starts(encoded(self.sentences["doc_id"])[0])

    @cached_property
    def paragraph(self) -> Ints:
        """Each sentence's paragraph_id, or -1 where that is unknown."""
        return numbers(self.sentences["paragraph_id"].cast(pa.int64()).fill_null(-1))

    @cached_property
    def opens_paragraph(self) -> Bools:
        return run_starts(self.paragraph) | self.opens_document

    def per_sentence(self, pieces: pa.Array, separator: str = "") -> pa.LargeStringArray:
        """Each sentence's pieces, one a token, joined."""
        bounds = np.append(np.flatnonzero(numbers(self.tokens["token_id"]) == 1), len(pieces))
        lists = pa.LargeListArray.from_arrays(bounds, pieces.cast(pa.large_string()))
        return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))

    def spelt_out(self, words: pa.Array) -> pa.LargeStringArray:
        last = np.roll(numbers(self.tokens["token_id"]) == 1, -1)
        return self.per_sentence(joined(words, pc.if_else(numbers(self.tokens["space_after"]) & ~last, " ", "")))


def each_word(column: pa.ChunkedArray, change: Callable[[pa.Array], pa.Array], null: str = "") -> pa.Array:
    codes, strings = encoded(column)
    return pa.concat_arrays([pa.array([null]), change(strings.cast(pa.string()))]).take(codes + 1)


def one_line(strings: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(strings, f"[{BREAKS}]+", " ")


def json_string(strings: pa.Array) -> pa.Array:
    def escaped(text: str) -> str:
        return JSON_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])

    special = pc.match_substring_regex(strings, rf'["\\\pC{BREAKS}]')
    changed = pa.array(map(escaped, strings.filter(special).to_pylist()), pa.string())
    return pc.replace_with_mask(strings, special, changed)


def json_value(column: pa.ChunkedArray) -> pa.Array:
    return each_word(column, lambda strings: joined('"', json_string(strings), '"').cast(pa.string()), "null")
