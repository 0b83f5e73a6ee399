"""A shard's tokens as NumPy arrays, while rules work on them."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.settings import RepairOptions
from lemmend.text.arrays import Bools, Ints, codes_in, dictionary, encoded, numbers, offsets, ranges, run_starts, whole
from lemmend.text.shard import TOKENS, UPOS, Shard
from lemmend.text.tags import NO_TAG
from lemmend.text.words import EDGE, Words

# How far a rule may look to either side of a token without meeting another document.
REACH = 5

# What the layout shows before a token, where it is known.
LINE_BREAK, PARAGRAPH_BREAK = 1, 2

# To compare every token with so many codes is faster than to look each one up.
_FEW_STRINGS = 3

TAG_NAMES = pa.array(UPOS)


def _kept(cache: dict[str, Any], name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    if name not in cache:
        cache[name] = make()
    made: NDArray[Any] = cache[name]
    return made


class Draft:
    """The documents lie end to end, with REACH places of padding around each, so that `place + 1` is always safe.

    Each of the COLUMNS has a value for every place. `token` and `lemma` are codes of `words`, with EDGE for padding,
    and `opens` is true where a sentence starts. To find tokens, choose among the distinct strings first:
    `draft.where(draft.words.among(["fig"]))`.
    """

    COLUMNS = ("token", "lemma", "tag", "xpos", "space", "settled", "opens", "layout", "origin")

    def __init__(self, shard: Shard, options: RepairOptions) -> None:
        table, documents = shard.tokens, shard.documents
        self.options, self.words, self.documents = options, Words(), documents
        self.document_count = len(documents)
        # The rows that `origin` points into.
        self.incoming = table
        doc = codes_in(table["doc_id"], documents["doc_id"])
        real = np.ones(len(doc) + REACH * (len(documents) + 1), np.bool_)
        gaps = np.arange(len(documents) + 1, dtype=doc.dtype)
        real[ranges(np.searchsorted(doc, gaps) + REACH * gaps, np.full(len(gaps), REACH))] = False

        def padded(values: NDArray[Any], fill: int) -> NDArray[Any]:
            column = np.full(len(real), fill, values.dtype)
            column[real] = values
            return column

        def of_documents(name: str, default: object) -> NDArray[Any]:
            return numbers(documents[name]) if name in documents.column_names else np.full(len(documents), default)

        space = whole(table["space_after"])
        layout = numbers(table["break_before"]) if "break_before" in table.column_names else np.zeros(len(doc), np.int8)
        self.token: Ints = padded(self.words.read(table["token"]), EDGE)
        self.lemma: Ints = padded(self.words.read(table["lemma"]), EDGE)
        self.tag: Ints = padded(codes_in(table["pos"], TAG_NAMES).astype(np.int8), NO_TAG)
        xpos, self.xpos_names = encoded(table["xpos"])
        self.xpos: Ints = padded(xpos, -1)
        self.space: Bools = padded(numbers(space.fill_null(True)), True)
        # The space after a settled token is known, and no model may change it.
        self.settled: Bools = padded(numbers(space.is_valid()), True)
        self.opens: Bools = padded(run_starts(numbers(table["sentence_id"])) | run_starts(doc), False)
        self.layout: Ints = padded(layout, 0)
        # Each token's row in the incoming table, which holds what no rule changes.
        self.origin: Ints = padded(np.arange(len(doc), dtype=np.int32), -1)
        self.source = {name: numbers(table[name]) for name in ("source_row", "source_sid", "source_tid")}

        self.english: Bools = of_documents("language", "en") == "en"
        self.cased: Bools = of_documents("cased", False)
        # Which incoming rows were found in the document's source text.
        self.aligned: Bools = np.zeros(len(doc) + 1, np.bool_)
        # The code of the source text's spelling of each incoming row, where that differs.
        self.printed: Ints = np.zeros(len(doc) + 1, np.int32)
        # What was worked out, by how long it holds: while the tokens stay in place, keep their text, or keep all.
        self._placed: dict[str, Any] = {}
        self._spelt: dict[str, Any] = {}
        self._derived: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.token)

    def only(self, kept: Bools) -> Draft:
        """A copy to look at, with just these places, which must include all the padding."""
        part = copy.copy(self)
        part._placed, part._spelt, part._derived = {}, {}, {}
        for name in self.COLUMNS:
            setattr(part, name, getattr(self, name)[kept])
        return part

    @contextlib.contextmanager
    def read_only(self) -> Iterator[None]:
        """While a rule looks: a change that it made itself could be neither vetoed nor recorded."""
        columns = [getattr(self, name) for name in self.COLUMNS]
        for column in columns:
            column.flags.writeable = False
        try:
            yield
        finally:
            for column in columns:
                column.flags.writeable = True

    def retagged(self) -> None:
        self._derived.clear()

    def changed(self) -> None:
        self.retagged()
        self._spelt.clear()

    def moved(self) -> None:
        self.changed()
        self._placed.clear()

    def respell(self, places: Ints, codes: Ints) -> None:
        """Put other strings at these places. To mend `index` and the traits costs less than to make them anew."""
        self.token[places] = codes
        for name, values in self._spelt.items():
            values[places] = codes if name == "index" else self.words.trait(name).take(codes)
        self._derived.clear()

    def swap(self, start: int, middle: int, end: int) -> None:
        """The tokens from `middle` to `end` change places with those from `start` to `middle`."""
        for name in self.COLUMNS:
            column = getattr(self, name)
            column[start:end] = np.concatenate([column[middle:end], column[start:middle]])
        self.moved()

    def placed(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """An array that is worked out once, and outlasts changes that leave every token in its place."""
        return _kept(self._placed, name, make)

    def derived(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """An array that is worked out once, until a token or a tag changes."""
        return _kept(self._derived, name, make)

    @property
    def index(self) -> Ints:
        """`token` in the integer type that NumPy indexes fastest with."""
        return _kept(self._spelt, "index", lambda: self.token.astype(np.intp))

    def each(self, by_word: NDArray[Any]) -> NDArray[Any]:
        """A value for every token, from a value for every distinct string."""
        return by_word.take(self.index)

    def trait(self, name: str) -> NDArray[Any]:
        return _kept(self._spelt, name, lambda: self.each(self.words.trait(name)))

    def where(self, chosen: Bools) -> Ints:
        """The places of the tokens whose strings are chosen."""
        if np.count_nonzero(chosen) > _FEW_STRINGS:
            return np.flatnonzero(self.each(chosen))
        places = [np.flatnonzero(self.token == code) for code in np.flatnonzero(chosen).tolist()]
        return np.sort(np.concatenate([np.zeros(0, np.intp), *places]), kind="stable")

    def has(self, places: Ints, flags: int) -> Bools:
        """Whether the tokens at these places have any of the flags."""
        found: Bools = self.words.trait("flags").take(self.token.take(places)) & flags != 0
        return found

    def is_among(self, places: Ints, words: Any) -> Bools:
        return self.words.among(words).take(self.token.take(places))

    def spell(self, places: Ints) -> list[str]:
        return self.words.spell(self.token.take(places))

    def text(self, place: int) -> str:
        return self.words[self.token.item(place)]

    def doc(self, places: Ints) -> Ints:
        """The documents of these tokens; the padding's is one past the last."""

        def find() -> Ints:
            owners = np.full(2 * self.document_count + 1, self.document_count, np.int32)
            owners[1::2] = np.arange(self.document_count)
            return np.repeat(owners, np.diff(self.extents.ravel(), prepend=0, append=len(self)))

        return self.placed("documents", find).take(places)

    def in_documents(self, places: Ints, chosen: Bools) -> Bools:
        return np.append(chosen, False).take(self.doc(places))

    @property
    def extents(self) -> Ints:
        """For each document, its first place and the place after its last."""

        def find() -> Ints:
            padding = np.flatnonzero(self.token == EDGE)
            return np.stack([padding[REACH - 1 : -1 : REACH] + 1, padding[REACH::REACH]], axis=1)

        return self.placed("extents", find)

    @property
    def lengths(self) -> Ints:
        """How many tokens each document has."""
        return np.diff(self.extents).ravel()

    def per_document(self, places: Ints) -> Ints:
        """How many of these tokens each document has."""
        return np.bincount(self.doc(places), minlength=self.document_count)

    def mentions(self, words: Iterable[str]) -> Ints:
        """How many tokens of each document are one of these lower-case words, in any case."""
        return self.per_document(self.where(self.words.among(words)))

    def uses(self, docs: Ints, codes: Ints) -> Ints:
        """How often each of these documents has the lower-case string beside it, in any case."""
        lower = self.words.trait("lower")
        wanted = np.zeros(len(lower), np.bool_)
        wanted[codes] = True
        wanted[EDGE] = False
        places = self.where(wanted.take(lower))
        # Narrow keys sort faster, and a search in rising order is faster too.
        kind = np.min_scalar_type(len(lower) * (self.document_count + 1))
        present = self.doc(places).astype(np.int64) * len(lower) + lower.take(self.token.take(places))
        present, asked = np.sort(present.astype(kind)), (docs.astype(np.int64) * len(lower) + codes).astype(kind)
        order, counts = np.argsort(asked), np.empty(len(asked), np.intp)
        counts[order] = np.searchsorted(present, asked[order], "right") - np.searchsorted(present, asked[order])
        return counts

    def own_uses(self, places: Ints) -> Ints:
        return self.uses(self.doc(places), self.words.trait("lower").take(self.token.take(places)))

    def table(self, strings: pa.Array) -> pa.Table:
        real = self.token != EDGE
        origin, opens = self.origin[real].astype(np.intp), self.opens[real]
        doc = np.repeat(np.arange(self.document_count, dtype=np.int32), self.lengths)
        firsts = np.flatnonzero(opens)
        lengths = np.diff(firsts, append=len(doc))
        per_document = np.bincount(doc.take(firsts), minlength=self.document_count)
        sentence_ids = np.arange(1, len(firsts) + 1) - offsets(per_document).take(doc.take(firsts))
        columns = {
            "doc_id": dictionary(doc, whole(self.documents["doc_id"])),
            "sentence_id": np.repeat(sentence_ids.astype(np.int32), lengths),
            "token_id": np.arange(1, len(doc) + 1, dtype=np.int32) - np.repeat(firsts.astype(np.int32), lengths),
            "token": dictionary(self.token[real], strings),
            "lemma": dictionary(self.lemma[real], strings),
            "pos": dictionary(self.tag[real], TAG_NAMES),
            "xpos": dictionary(self.xpos[real], self.xpos_names),
            "space_after": self.space[real],
            **{name: column.take(origin) for name, column in self.source.items()},
        }
        return pa.table(columns, schema=TOKENS)
