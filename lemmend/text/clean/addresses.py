"""E-mail addresses. This runs first, so that no other edit can put an address in the ledger."""

from __future__ import annotations

import bisect
import itertools
import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lemmend.text import tags
from lemmend.text.arrays import Ints, sorted_set
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.clean.characters import INVISIBLE
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.emails import AT, MASK, addresses, mask_addresses
from lemmend.text.rules import rule
from lemmend.text.words import HAS_MARK

# In tokens: a group of twenty names with its commas, and a domain in pieces.
_BEFORE_AT, _AFTER_AT = 48, 16
# Tokenisers part an address at these, so where the input is silent they stand for no space.
_LINKS = ("-", "_", "+")


def _visible(token: str) -> str:
    return INVISIBLE.sub("", token).replace("‐", "-").replace("‑", "-")


def _stretches(draft: Draft, places: Ints) -> Iterator[tuple[int, int]]:
    """The tokens around these places, within their documents. Stretches that meet are one."""
    firsts, lasts = draft.extents[draft.doc(places)].T
    starts, ends = np.maximum(places - _BEFORE_AT, firsts), np.minimum(places + _AFTER_AT, lasts)
    apart = starts[1:] > ends[:-1]
    yield from zip(starts[np.append(True, apart)].tolist(), ends[np.append(apart, True)].tolist(), strict=True)


def _masked(draft: Draft, start: int, end: int) -> Iterator[Rewrite]:
    tokens = list(map(_visible, draft.spell(np.arange(start, end))))
    recorded = zip(draft.settled[start:end].tolist(), draft.space[start:end].tolist(), strict=True)
    spaced = [
        token + " " * bool(token and (space if known else token not in _LINKS and following not in _LINKS))
        for token, following, (known, space) in zip(tokens, [*tokens[1:], ""], recorded, strict=True)
    ]
    text, bounds = "".join(spaced), [0, *itertools.accumulate(map(len, spaced))]
    # Addresses that share a token are one edit.
    edits: list[tuple[int, int, list[int]]] = []
    for left, right in addresses(text):
        first, last = bisect.bisect_right(bounds, left) - 1, bisect.bisect_left(bounds, right)
        if edits and first < edits[-1][1]:
            edits[-1] = edits[-1][0], last, [*edits[-1][2], left, right]
        else:
            edits.append((first, last, [left, right]))
    for first, last, cuts in edits:
        pieces = []
        for number, (left, right) in enumerate(itertools.pairwise([bounds[first], *cuts, bounds[last]])):
            beside = [piece(word, space=False) for word in text[left:right].split()]
            pieces += [Piece(MASK, MASK, tags.X, False)] if number % 2 else beside
        yield start + first, start + last, pieces


@rule("mask-email", any_language=True, overrides_protection=True, secret=True)
def mask_email(draft: Draft) -> Iterator[Rewrite]:
    """An e-mail address is personal data, so `[email]` stands for it."""
    if not draft.options.mask_emails:
        return
    words = draft.words
    marked = words.containing(f"(?i){AT.pattern}", words.having(HAS_MARK))
    spelt = draft.where(words.among(["at"]))
    spelt = spelt[draft.is_among(spelt + 1, ")]}") & draft.is_among(spelt - 1, "([{")]
    masked = np.zeros(len(draft), np.bool_)
    if len(places := sorted_set(np.concatenate([draft.where(marked), spelt]))):
        for stretch in _stretches(draft, places):
            for rewrite in _masked(draft, *stretch):
                masked[rewrite[0] : rewrite[1]] = True
                yield rewrite
    for place in np.flatnonzero(marked.take(draft.lemma) & ~masked).tolist() if marked.any() else ():
        lemma = words[draft.lemma.item(place)]
        if lemma.lower() != draft.text(place).lower() and (hidden := mask_addresses(lemma)) != lemma:
            yield place, place + 1, [Piece(draft.text(place), hidden, draft.tag.item(place))]


def _masked_value(text: str) -> str:
    """Line breaks and invisible characters hide no address. A value without one stays as it is."""
    plain = " ".join(_visible(text).split())
    masked = mask_addresses(plain)
    return text if masked == plain else masked


def _masked_record(text: str) -> str:
    record = {_masked_value(name): _masked_value(value) for name, value in json.loads(text).items()}
    return json.dumps(record, ensure_ascii=False)


def masked_metadata(documents: pa.Table) -> pa.Table:
    masks = {**dict.fromkeys(("author", "title", "date"), _masked_value), "metadata": _masked_record}
    for name, mask in masks.items():
        values = [mask(text) if text and AT.search(text) else text for text in documents[name].to_pylist()]
        documents = documents.set_column(documents.column_names.index(name), name, pa.array(values, pa.string()))
    return documents
