"""A curator's own answers, as changes. Each is made as soon as the draft shows its `before` at its row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.changes import Breaks, Change, Lemmas, Piece, Rewrite, Tags
from lemmend.text.corrections import APPLIED, Correction
from lemmend.text.curator import Curator, same
from lemmend.text.draft import Draft
from lemmend.text.morphology import lemma_of, likely_tag
from lemmend.text.shard import BREAK, UPOS, ZONES
from lemmend.text.words import EDGE

NO_VALUE = "its `after` is no {}"
FIRST_SENTENCE = "a document's first token always starts a sentence"

Waiting = Sequence[tuple[int, Correction]]


def field_of(correction: Correction, usual: str = "token") -> str:
    return correction.field or ("sentence" if BREAK in (correction.before, correction.after) else usual)


def answers(curator: Curator, waiting: Waiting, usual: str = "token", is_last: bool = False) -> Iterator[Change]:
    """Each change must be made before the next is asked for. At the last try, a correction gets more leeway."""

    def of_field(field: str) -> Waiting:
        return [(doc, one) for doc, one in waiting if field_of(one, usual) == field]

    yield _tokens(curator, of_field("token"), is_last)
    yield Lemmas(*_annotations(curator, of_field("lemma"), "lemma", is_last))
    yield Tags(*_annotations(curator, of_field("pos"), "pos", is_last))
    for opens in (False, True):
        yield _breaks(curator, [(doc, one) for doc, one in of_field("sentence") if bool(one.after) == opens], opens)


def _tokens(curator: Curator, waiting: Waiting, is_last: bool) -> list[Rewrite]:
    draft = curator.draft
    rewrites: list[Rewrite] = []
    taken: set[int] = set()
    for doc, correction in waiting:
        if is_last:
            curator.follow(doc, correction, "token")
        fold = str.lower if is_last else str
        for start in curator.places(doc, correction.found_row):
            span = np.arange(start, min(start + len(correction.before.split()), draft.extents[doc, 1]))
            shown = " ".join(draft.spell(span))
            if len(span) and taken.isdisjoint(span.tolist()) and same(fold(correction.before), fold(shown)):
                taken.update(span.tolist())
                rewrites.append((start, start + len(span), _pieces(draft, span, correction.after.split())))
                correction.outcome, correction.holds = APPLIED, "token"
                break
    return rewrites


def _pieces(draft: Draft, span: Ints, tokens: list[str]) -> list[Piece]:
    """A token that stays, or changes only its case, keeps its lemma and tag."""
    old = {token.lower(): place for token, place in zip(draft.spell(span), span.tolist(), strict=True)}
    pieces = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        space = token not in ("(", "[", "“") and following not in tuple(".,;:!?)]”")
        if (place := old.get(token.lower())) is not None:
            lemma, tag = draft.words[draft.lemma.item(place)], draft.tag.item(place)
        else:
            tag = likely_tag(token.lower(), draft.tag.item(span[-1]))
            lemma = lemma_of(token.lower(), tag)
        pieces.append(Piece(token, lemma, tag, space))
    return pieces


def _annotations(curator: Curator, waiting: Waiting, field: str, is_last: bool) -> tuple[Ints, Ints]:
    """The places and codes for lemmas or tags. One that is set is set again at the end, if a new token undid it."""
    draft, made = curator.draft, {}

    def value(place: int) -> str:
        return draft.words[draft.lemma.item(place)] if field == "lemma" else UPOS[draft.tag.item(place)]

    for doc, correction in curator.live if is_last else ():
        places = curator.places(doc, correction.found_row)
        if correction.holds == field and places and correction.after not in map(value, places):
            made[places[0]] = correction.after
    for doc, correction in waiting:
        if not correction.after or (field == "pos" and correction.after not in UPOS):
            correction.outcome = NO_VALUE.format("lemma" if field == "lemma" else "Universal Dependencies tag")
            continue
        if is_last:
            curator.follow(doc, correction, field)
        places = curator.places(doc, correction.found_row)
        fitting = [place for place in places if same(correction.before, value(place))]
        if fitting or (places and is_last and (correction.anchor or correction.words)):
            made[(fitting or places)[0]] = correction.after
            correction.outcome, correction.holds = APPLIED, field
    values = list(made.values())
    codes = draft.words.codes(values) if field == "lemma" else np.array(list(map(UPOS.index, values)), np.int8)
    return np.array(list(made), np.intp), codes


def _breaks(curator: Curator, waiting: Waiting, opens: bool) -> Breaks:
    chosen = set()
    for doc, correction in waiting:
        for place in curator.places(doc, correction.found_row)[:1]:
            if correction.after not in (BREAK, ""):
                correction.outcome = NO_VALUE.format(f"break: write {BREAK} or nothing")
            elif not opens and curator.draft.token[place - 1] == EDGE:
                correction.outcome = FIRST_SENTENCE
            else:
                chosen.add(place)
                correction.outcome, correction.holds = APPLIED, "sentence"
    return Breaks(np.array(sorted(chosen), np.intp), opens)


def languages(curator: Curator) -> dict[int, bool]:
    """Whether the curator calls a document English, by its number."""
    chosen = {}
    for doc, correction in curator.waiting():
        if correction.field == "language":
            chosen[doc], correction.outcome = correction.after == "en", APPLIED
    return chosen


def zones(curator: Curator, found: Ints) -> dict[int, int]:
    """The curator's zones, by the number of the sentence in the draft."""
    chosen, starts = {}, np.flatnonzero(curator.draft.opens)
    for doc, correction in curator.waiting():
        if correction.field == "zone":
            places = curator.places(doc, correction.found_row)
            sentence = int(np.searchsorted(starts, places.start, "right")) - 1
            is_anchored = correction.anchor or correction.words
            if places and (is_anchored or correction.before in ("", ZONES[found[sentence]])):
                chosen[sentence], correction.outcome = ZONES.index(correction.after), APPLIED
    return chosen
