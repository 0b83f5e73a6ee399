"""Punctuation that the tokeniser left inside a word."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.clean.links import is_link
from lemmend.text.clean.pieces import parted, piece
from lemmend.text.draft import Draft
from lemmend.text.emails import MASK
from lemmend.text.lexicon import lexicon
from lemmend.text.rules import rule
from lemmend.text.tags import word_set
from lemmend.text.words import HAS_LETTER, HAS_MARK, HAS_STOP, NUMERIC

_CITED = r"\d{1,3}(?:[,–]\d{1,3})*"
_MARK = re.compile(
    rf"([()\[\]“”]|(?<=[)\]”])[.,;:]|(?<=[^\W\d_]{{3}})[.,;](?=[(\[“”]|{_CITED}(?:$|\())"
    r"|(?<=[^\W\d_]{2})[;?!](?=[^\W\d_]{2})"
    rf"|(?<=[^\W\d_]{{4}})\.$|(?<=[^\W_])/$)"
)
_AFTER_CITATION = re.compile(r"(?:\d\]|[)\]][.,;]|[^\W\d_][;?!])$")
_RUN_ON = re.compile(r"(e\.g\.|i\.e\.|[^\W\d_][\w-]{2,}\.|\.)([^\W\d_]+(?:-[^\W\d_]+)*)")
_ENDINGS = word_set(
    "com org net edu gov info int biz app dev ai io co us me tv txt doc zip log exe bin map tar bat tab raw frame "
    "table test name path sample style size shape length type value data class id fit random model"
)


def _is_common(word: str) -> bool:
    return lexicon().value("level", word.lower()) <= 35 and (len(word) > 2 or word.lower() in tags.FUNCTION_WORDS)


def _had_space(before: str, following: str) -> bool:
    """`[1]is` and `(here)and` lost a space; `(un)related` had none."""
    if before.endswith(")") and following.lower() in tags.FUNCTION_WORDS:
        return len(following) > 1
    return bool(_AFTER_CITATION.search(before)) and _is_common(following)


def _at_marks(word: str) -> Sequence[Piece] | None:
    if is_link(word) or MASK in word or "://" in word:
        return None
    parts = [part for part in _MARK.split(word) if part]
    if len(parts) == 1 or (parts[1:] == ["."] and not _is_common(parts[0])):
        return None
    ends = np.cumsum([len(part) for part in parts]).tolist()
    return [
        piece(part, space=_had_space(word[:end], following))
        for part, end, following in zip(parts, ends, [*parts[1:], ""], strict=True)
    ]


@rule("glued-punctuation")
def glued_punctuation(draft: Draft) -> Iterator[Rewrite]:
    """A bracket or a stop inside a token is a token of its own: `1]is` is `1`, `]`, `is`."""
    chosen = draft.words.having(HAS_MARK, lacking=NUMERIC) & (draft.words.trait("length") > 1)
    return parted(draft, draft.words.results(_at_marks, chosen))


def _at_stop(word: str) -> Sequence[Piece] | None:
    found = _RUN_ON.fullmatch(word)
    if not found or is_link(word) or found[2].lower() in _ENDINGS:
        return None
    head, following = found[1][:-1], piece(found[2])
    if "." in head:
        return [Piece(found[1], found[1].lower(), tags.ADV), following]
    if not _is_common(found[2].partition("-")[0]) or (not head and not lexicon().value("opens", found[2].lower())):
        return None
    return [piece(head, space=False), piece("."), following] if head else [piece("."), following]


@rule("lost-space-after-stop")
def lost_space_after_stop(draft: Draft) -> Iterator[Rewrite]:
    """The space after a full stop was lost: `gpus.it` is `gpus. it`. Names of sites, files and functions stay.

    The word before the stop must be one that the lexicon or the document knows, and the whole must occur only once.
    """
    words = draft.words
    rewrites = list(parted(draft, words.results(_at_stop, words.having(HAS_STOP | HAS_LETTER))))
    places = np.array([start for start, _, _ in rewrites], np.intp)
    heads = [pieces[0].token.lower() for _, _, pieces in rewrites]
    head_uses = draft.uses(draft.doc(places), words.find(heads))
    in_code = draft.is_among(places + 1, "(=/") & ~draft.space.take(places) | draft.is_among(
        places - 1, ("/", "at", "visit")
    )
    # Where the text has capitals, a sentence starts with one: `.social` is the name of a style.
    is_lower = np.array([new[-1].token[0].islower() and new[0].token[1:2] != "." for _, _, new in rewrites], np.bool_)
    in_code |= is_lower & draft.in_documents(places, draft.cased)
    for rewrite, head, used, alone, code in zip(
        rewrites, heads, head_uses, draft.own_uses(places) == 1, in_code, strict=True
    ):
        if head == "." and not code:
            draft.space[rewrite[0] - 1] = False
        if not code and (head.endswith(".") or (alone and (used or head in lexicon().rows))):
            yield rewrite
