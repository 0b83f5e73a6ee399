"""What a web page's or a PDF's own codes, and faked bold type, left in the text."""

from __future__ import annotations

import html
import html.entities
import re
import string
from collections.abc import Iterator, Sequence

from lemmend.text import tags
from lemmend.text.changes import KEEP, Piece, Proposal, Rewrite
from lemmend.text.clean.gaps import is_parted
from lemmend.text.clean.pieces import parted, piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, HAS_DIGIT, HAS_MARK

_ENTITY = re.compile(r"&(?:amp;)?(#\d{2,6}|#x[\da-f]{2,5}|[a-z]{2,8}\d{0,2});", re.IGNORECASE)
_UNFINISHED_ENTITY = re.compile(r"&(?:amp;(?=.))?#?\w{0,10}$")
_TOKEN = re.compile(r"n['’]t\b|\w+?(?=n['’]t\b)|['’](?:s|re|ve|ll|d|m)\b|\w+(?:[.,]\d+)*|\S")
_MOST_ENTITY_TOKENS = 8

_CID = re.compile(r"\(cid:(\d+)\)")
# Where TeX's two encodings keep their ligatures.
_TEX_LIGATURES = {
    first + step: letters for first in (11, 27) for step, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}

_OPENS_DOUBLED = f"(?i)^({'|'.join(letter * 2 for letter in string.ascii_lowercase)})"

_LOST_APOSTROPHE = re.compile(r"([^\W\d_]{2,})\?(s)", re.IGNORECASE)
_LOST_DASH = re.compile(r"([\d():]*:|pp\.)?([1-9]\d{0,4})\?(\d{1,5})")


def _character(found: re.Match[str]) -> str:
    name = found[1]
    # `arts & part;` is prose, though `&part;` is a sign.
    is_word = name.lower() != "amp" and len(name) > 3 and lexicon().value("level", name.lower()) <= 35
    is_entity = name[0] == "#" or f"{name};" in html.entities.html5
    return html.unescape(f"&{name};") if is_entity and not is_word else found[0]


def _goes_on(text: str, token: str) -> bool:
    """Whether the text ends in the start of an entity, of which this token may be more."""
    return bool(token and _UNFINISHED_ENTITY.search(text)) and (text[-1] in "&#" or token[0] == ";")


@rule("html-entity", any_language=True)
def html_entity(draft: Draft) -> Iterator[Proposal]:
    """An HTML entity was left in the text: `& amp ;` is `&`, and `town&#39;s` is `town's`."""
    for start in draft.where(draft.words.containing("^[^/]*&", draft.words.having(HAS_MARK))).tolist():
        text, end = draft.text(start), start + 1
        while end - start < _MOST_ENTITY_TOKENS and _goes_on(text, draft.text(end)):
            text, end = text + draft.text(end), end + 1
        if (plain := _ENTITY.sub(_character, text)) != text:
            parts = _TOKEN.finditer(plain)
            pieces = [piece(part[0], space=plain[part.end() :][:1].isspace()) for part in parts]
            # The tokeniser takes a semicolon off the end of a word only.
            is_spaced = draft.text(end - 1) == ";" and draft.text(end)[:1].isalnum()
            if not is_parted(draft, start, end):
                yield Proposal(start, end, pieces, space_after=True if is_spaced else KEEP)


def _glyphs(text: str) -> str:
    with_ligatures = _CID.sub(lambda found: _TEX_LIGATURES.get(int(found[1][:9]), "\ufffd"), text)
    is_known = all(word in lexicon() for word in re.findall(r"[^\W\d]+", with_ligatures.lower()))
    return with_ligatures if is_known and _CID.sub("", text) else _CID.sub("\ufffd", text)


@rule("cid-code", any_language=True)
def cid_code(draft: Draft) -> Iterator[Rewrite]:
    """The extractor wrote a glyph's number for the glyph: `(cid:12)rst` is `first`. One that is no ligature is `�`."""
    for place in draft.where(draft.words.containing("cid:", draft.words.having(HAS_MARK | HAS_DIGIT))).tolist():
        token = draft.text(place)
        start = place - (token.startswith("cid:") and draft.text(place - 1) == "(")
        end = place + 1 + (token.rfind("cid:") > token.rfind(")") and draft.text(place + 1) == ")")
        if _CID.search(text := "".join(map(draft.text, range(start, end)))):
            yield start, end, [piece(_glyphs(text), draft.tag.item(place))]


def _with_marks(word: str) -> Sequence[Piece] | None:
    if found := _LOST_APOSTROPHE.fullmatch(word):
        return [piece(found[1], space=False), Piece(f"'{found[2]}", "'s", tags.PART)]
    found = _LOST_DASH.fullmatch(word)
    is_range = found and int(found[2]) < int(found[3])
    return [piece(word.replace("?", "–"))] if is_range else None


@rule("question-mark")
def question_mark(draft: Draft) -> Iterator[Rewrite]:
    """A conversion to ASCII put `?` for an apostrophe or for the dash of a range: `master?s` is `master's`."""
    words = draft.words
    return parted(draft, words.results(_with_marks, words.containing(r".\?.", words.having(HAS_MARK))))


def _single(word: str) -> str | None:
    half = word[::2]
    # Sequences of DNA double their letters too.
    is_doubled = half == word[1::2] and not set(half.lower()) <= set("acgt") and len(set(half)) > 1
    return half if is_doubled and lexicon().is_word(half.lower(), 35 if len(half) < 5 else 70) else None


@rule("doubled-letters")
def doubled_letters(draft: Draft) -> Iterator[Rewrite]:
    """Bold type was faked by printing each letter twice: `nneevveerr` is `never`."""
    words = draft.words
    length = words.trait("length")
    chosen = words.having(ALPHA) & (words.listed("level") > 80) & (length % 2 == 0) & (length > 2)
    found = words.results(_single, words.containing(_OPENS_DOUBLED, chosen))
    places = draft.where(words.mask(found)).tolist()
    long = {place for place in places if len(draft.text(place)) > 4}
    for place in places:
        # Four letters may be a name, unless they stand in a run of such words.
        if long.intersection((place - 1, place, place + 1)):
            yield place, place + 1, [piece(found[draft.token.item(place)], draft.tag.item(place))]
