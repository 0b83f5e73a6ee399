"""E-mail addresses. This runs first, so that no other edit can put an address in the ledger."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lemmend.text import tags
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.clean.characters import INVISIBLE
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.emails import ADDRESS, MASK, mask_addresses
from lemmend.text.rules import rule
from lemmend.text.words import EDGE, HAS_AT

_DOMAIN_END = re.compile(r"(?:^|\.)(?:com|org|edu|gov|net|(?:ac|co|com|edu|gov|org)\.[a-z]{2})$", re.IGNORECASE)
_COUNTRY = re.compile(r"(?!a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fnst]|my|o[fnr]|u[ps])[a-z]{2}")
_LINKS = ("-", "_", "+")
_MOST_TOKENS = 12


def _visible(token: str) -> str:
    return INVISIBLE.sub("", token).replace("‐", "-").replace("‑", "-")


def _extent(draft: Draft, place: int) -> tuple[int, int] | None:
    """The tokens around an @ that make up an address."""
    start, token = place, _visible(draft.text(place))
    if token.startswith("@"):
        # Alone, `@name` is a handle.
        if "." not in (token if len(token) > 1 else draft.text(place + 1)) or draft.token[place - 1] == EDGE:
            return None
        start -= 1
    while place - start < _MOST_TOKENS and draft.text(start - 1) in _LINKS and draft.text(start - 2)[-1:].isalnum():
        start -= 2
    text = _visible("".join(map(draft.text, range(start, place + 1))))
    end = place + 1 if ADDRESS.search(text) else 0
    for following in range(place + 1, place + _MOST_TOKENS):
        token = _visible(draft.text(following))
        if not token or not (text[-1] in "@.-" or token[0] in ".-"):
            break
        text += token
        tail = token.lstrip(".")
        certain = _DOMAIN_END.search(tail) or _COUNTRY.fullmatch(tail)
        if (certain or (not end and "." in tail.rstrip("."))) and ADDRESS.search(text):
            end = following + 1
    return (start, end) if end else None


@rule("mask-email", any_language=True, overrides_protection=True, secret=True)
def mask_email(draft: Draft) -> Iterator[Rewrite]:
    """An e-mail address is personal data, so `[email]` stands for it."""
    if not draft.options.mask_emails:
        return
    words = draft.words
    marked = words.having(HAS_AT)
    for place in np.flatnonzero(draft.each(marked) | marked.take(draft.lemma)).tolist() if marked.any() else ():
        if marked[draft.token[place]] and (extent := _extent(draft, place)):
            masked = mask_addresses(_visible("".join(map(draft.text, range(*extent)))))
            parts = filter(None, re.split(f"({re.escape(MASK)})", masked))
            yield (
                *extent,
                [Piece(MASK, MASK, tags.X, False) if part == MASK else piece(part, space=False) for part in parts],
            )
        elif ADDRESS.search(lemma := words[draft.lemma.item(place)]):
            yield place, place + 1, [Piece(draft.text(place), mask_addresses(lemma), draft.tag.item(place))]


def _masked_record(text: str) -> str:
    record = {mask_addresses(name): mask_addresses(value) for name, value in json.loads(text).items()}
    return json.dumps(record, ensure_ascii=False)


def masked_metadata(documents: pa.Table) -> pa.Table:
    masks = {**dict.fromkeys(("author", "title", "date"), mask_addresses), "metadata": _masked_record}
    for name, mask in masks.items():
        values = [mask(text) if text and "@" in text else text for text in documents[name].to_pylist()]
        documents = documents.set_column(documents.column_names.index(name), name, pa.array(values, pa.string()))
    return documents
