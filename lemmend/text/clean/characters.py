"""Characters that a font, an encoding or a page layout left behind."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from operator import methodcaller

import ftfy
import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.changes import Replacements, Rewrite
from lemmend.text.clean.gaps import in_table, is_parted
from lemmend.text.clean.pieces import piece, respelt
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, BLANK, UNUSUAL

INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_UNREADABLE = re.compile("[\x80-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f]")
_UNMAPPED = re.compile(f"{_CONTROL.pattern}|{_UNREADABLE.pattern}")
_MOJIBAKE = re.compile("[ÂÃÅÎÏâãåîï][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
# Anything but ASCII, Greek, common signs, and the accented letters with which no mojibake starts.
_SUSPECT = "[^ -~α-ωΑ-Ωàáäæ-íñ-ü‐-—‘’“”°±×µ−′≤≥]"
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})

# Adobe's Symbol encoding, which PDFs put at U+F000. Codes that Wingdings uses for bullets are left out.
_SYMBOL_FONT = {
    0xF000 + start + step: character
    for start, characters in {
        0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x61: "αβχδεφγηιϕκλμνοπθρστυ",
        0x77: "ωξψζ{|}∼",
        0xA2: "′≤⁄∞",
        0xAB: "↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
        0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅",
        0xDB: "⇔⇐⇑⇒⇓",
        0xE5: "∑",
        0xF2: "∫",
    }.items()
    for step, character in enumerate(characters)
}
_SPELT_OUT, _AS_SHOWN = (methodcaller("translate", table) for table in (_LIGATURES, _SYMBOL_FONT))
_WITH_SHORT_S = methodcaller("replace", "ſ", "s")

# A spacing accent, its combining form, and the letters that take it.
_ACCENTS = {
    "´": ("\u0301", "aeiouyı"),
    "¨": ("\u0308", "aeiouı"),
    "˜": ("\u0303", "ano"),
    "ˆ": ("\u0302", "aeiouı"),
    "¸": ("\u0327", "cs"),
    "ˇ": ("\u030c", "csz"),
}
_LOOSE_ACCENT = re.compile(rf"([^\W\d_]?)([{''.join(_ACCENTS)}])([^\W\d_]?)")


def _unusual(draft: Draft) -> Bools:
    """The strings that may have a character for these rules."""
    return draft.words.containing(_SUSPECT, draft.words.having(UNUSUAL, lacking=BLANK))


@rule("drop-whitespace", any_language=True)
def drop_whitespace(draft: Draft) -> Replacements:
    """White space is no token."""
    places = draft.where(draft.words.having(BLANK))
    return Replacements.removing(places, places + 1, space_before=np.ones(len(places), np.bool_))


@remembered
def _decoded(word: str) -> str | None:
    if not _MOJIBAKE.search(word):
        return None
    # Lower-casing changes the first byte of each sequence, and so does Œ to œ.
    raised = re.sub("[ãåîï]|â(?![€\x80‚„ˆ‰])", lambda letter: letter[0].upper(), word)
    attempts = (word, _MOJIBAKE.sub(lambda found: raised[found.start()] + found[0][1], word))
    return next(
        (fixed for attempt in attempts if (fixed := ftfy.fix_encoding(attempt)) != attempt and fixed.strip()), None
    )


@rule("mojibake", any_language=True)
def mojibake(draft: Draft) -> Replacements:
    """UTF-8 was read as another encoding: `cafÃ©` is `café`."""
    return respelt(draft, _decoded, _unusual(draft))


@rule("ligature", any_language=True)
def ligature(draft: Draft) -> Replacements:
    """A ligature is spelt out: `ﬁeld` is `field`. Letters such as `œ` stay."""
    return respelt(draft, _SPELT_OUT, _unusual(draft))


@rule("long-s")
def long_s(draft: Draft) -> Replacements:
    """The long s of old print is an s: `maſter` is `master`."""
    return respelt(draft, _WITH_SHORT_S, _unusual(draft), retag=True)


@rule("symbol-font", any_language=True)
def symbol_font(draft: Draft) -> Replacements:
    """A private-use glyph of the Symbol font becomes the character that it shows, such as `α`."""
    return respelt(draft, _AS_SHOWN, _unusual(draft))


@remembered
def with_ligature(word: str) -> str | None:
    if len(_UNMAPPED.findall(word)) != 1 or lexicon().is_word(_UNMAPPED.sub("", word).lower(), 35):
        return None
    readings = [_UNMAPPED.sub(letters, word) for letters in ("fi", "fl", "ff", "ffi", "ffl", "ft")]
    real = [reading for reading in readings if len(reading) > 3 and lexicon().is_word(reading.lower(), 50)]
    return real[0] if len(real) == 1 else None


@rule("unmapped-ligature")
def unmapped_ligature(draft: Draft) -> Replacements:
    """A glyph with no meaning stands inside a word, and just one ligature makes a word of it: `signi�cant`."""
    return respelt(draft, with_ligature, _unusual(draft), retag=True)


@remembered
def _without_invisibles(word: str) -> str:
    visible = INVISIBLE.sub("", word).strip()
    if _CONTROL.search(word) and any(map(str.isdigit, visible)):
        return INVISIBLE.sub("", _CONTROL.sub("\ufffd", word)).strip()
    # A final soft hyphen is the evidence that the word goes on in the next token.
    return visible + "\xad" * (word.endswith("\xad") and visible.isalpha())


@rule("control-character", any_language=True)
def control_character(draft: Draft) -> Replacements:
    """Control characters, soft hyphens and zero-width spaces inside a word are dropped. Beside a digit a control
    character may have been a sign, so `�` marks its place."""
    return respelt(draft, _without_invisibles, _unusual(draft))


def _is_invisible(word: str) -> bool:
    return not _without_invisibles(word)


@rule("invisible-token", any_language=True)
def invisible_token(draft: Draft) -> Replacements:
    """A token of nothing but control or zero-width characters is dropped."""
    places = draft.where(draft.words.matching(_is_invisible, _unusual(draft)))
    return Replacements.removing(places, places + 1)


def _placed(found: re.Match[str]) -> str:
    before, (mark, letters), after = found[1], _ACCENTS[found[2]], found[3]
    if found.string[: found.start(2)][-1:].isdigit():  # a prime
        return found[0]
    if after and after.lower() in letters:
        return before + after.replace("ı", "i") + mark
    if before and before.lower() in letters and not (after in ("s", "t") and found.end() == len(found.string)):
        return before.replace("ı", "i") + mark + after
    return found[0]


@remembered
def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(_placed, word).replace("ı\u0301", "í"))


@rule("stray-accent", any_language=True)
def stray_accent(draft: Draft) -> Replacements:
    """An accent that stands beside its letter goes on it: `m¨uller` is `müller`."""
    return respelt(draft, _composed, _unusual(draft))


def _is_known_without_accents(word: str) -> bool:
    plain = "".join(
        letter for letter in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(letter)
    )
    return plain in lexicon() or word.lower() in lexicon()


def _is_loose_letter(word: str) -> bool:
    accented = (
        len(word) == 1 and word not in "àåÅ" and word.isalpha() and unicodedata.normalize("NFD", word)[0].isascii()
    )
    return accented or word[0] in _ACCENTS or bool(unicodedata.combining(word[0]))


@rule("split-at-accent")
def split_at_accent(draft: Draft) -> Iterator[Rewrite]:
    """An accented letter set from another font broke its word apart: `l é on` is `léon`."""
    words = draft.words
    chosen = _unusual(draft) | (words.having(UNUSUAL | ALPHA) & (words.trait("length") == 1))
    places = draft.where(words.matching(_is_loose_letter, chosen))
    left, right = draft.has(places - 1, ALPHA), draft.has(places + 1, ALPHA)
    for place, before, after in zip(places.tolist(), left.tolist(), right.tolist(), strict=True):
        for start, end in (
            (place - before, place + 1 + after),
            (place - before, place + 1),
            (place, place + 1 + after),
        ):
            word = _composed("".join(map(draft.text, range(start, end))))
            is_name = end - start > 1 and len(word) > 3 and word.isalpha() and _is_known_without_accents(word)
            if is_name and not is_parted(draft, start, end, in_table):
                yield start, end, [piece(word, tags.PROPN)]
                break


@rule("unreadable-character", any_language=True)
def unreadable_character(draft: Draft) -> Replacements:
    """The token has a glyph that cannot be known from the table. It is kept as it is, and tagged `X`."""
    places = draft.where(draft.words.matching(_UNREADABLE.search, _unusual(draft)))
    places = places[draft.tag.take(places) != tags.X]
    unchanged = draft.token.take(places), draft.lemma.take(places)
    return Replacements.single(places, places + 1, *unchanged, np.full(len(places), tags.X, np.int8))
