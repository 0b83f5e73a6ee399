"""Capitals, for documents that were lower-cased."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lemmend.tasks.arrays import Bools, Ints, numbers, offsets, ranges
from lemmend.tasks.sentences import zones
from lemmend.tasks.sentences.spellings import listed_cases, look, parts_of, spelt, usage
from lemmend.tasks.text import tags
from lemmend.tasks.text.changes import Replacements
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.genre import is_scientific
from lemmend.tasks.text.lexicon import LOWER, TITLE, lexicon
from lemmend.tasks.text.models import UNIT, Context, Cue, Model, magnitude, share
from lemmend.tasks.text.rules import rule
from lemmend.tasks.text.words import ALPHA, HAS_DIGIT, HAS_LETTER, HAS_MARK, LONGEST_WORD, OPENS_ALNUM, Words

MODEL = Model(
    "case",
    """part, part tag, part word-1, part word+1, part shape+1, part_shape slot, part_suffix dictionary_, part_prefix part_shape,
    sounds known, sounds form, sounds tag known, usual_ support_, usual_ support_ tag, usual_ slot, usual_ zone,
    dictionary_ form, dictionary_ tag known, cited_ known form, whole slot, whole usual_, word slot, shape slot part_shape,
    proper uses known, proper tag lowness_, proper dictionary_, defined lowness_, defined part_shape, expansion tag,
    left_pair lowness_, right_pair lowness_, left_pair right_pair tag, word-1 lowness_, word+1 lowness_,
    word-1 part_shape known, word+1 part_shape known, word-2 word-1 known, word+1 word+2 known, word-1 word+1 part_shape,
    tag-1 tag tag+1 lowness_, tag-2 tag-1 tag, tag tag+1 tag+2, usual-1 tag lowness_, usual+1 tag lowness_,
    word-1 usual-2 tag, word+1 usual+2 tag, dictionary-1 tag-1 tag, dictionary+1 tag+1 tag, shape-1 shape+1 part_shape,
    zone tag, zone lowness_ word-1, zone shape-1 shape+1 known, initial lowness_, initial zone word-1, genre tag lowness_,
    genre tag-1 tag tag+1, genre dictionary_, genre proper known, plural part_shape known, murine part_shape known,
    murine usual_ part_shape, murine word+1 part_shape, murine form part_shape, genre word-1 lowness_, genre word+1 lowness_,
    genre part, genre usual-1 tag-1 lowness_, genre usual+1 tag+1 lowness_, genre dictionary-1 lowness_ tag,
    genre dictionary+1 lowness_ tag, genre right_pair tag, genre left_pair tag, stem part_shape, stem murine,
    determined uses known, determined sounds, determined part_suffix known, uses sounds known, uses usual_, uses dictionary_,
    beside_name lowness_ uses, beside_name tag genre, sibling part_shape slot, part_suffix known tag, part_ending known""",
)


@dataclass
class Parts:
    """One row for each part of a token whose case is in doubt."""

    context: Context
    codes: Ints
    numbers: Ints
    initial: Bools
    # The same for every use of one part in one document.
    groups: Ints


def _initials(draft: Draft, starts: Ints) -> Ints:
    """The first word of each sentence, past opening quotes and a heading's number."""
    places = starts.copy()
    numbered = draft.has(places, HAS_DIGIT) & ~draft.has(places, HAS_LETTER)
    places += numbered * np.where(draft.is_among(places + 1, ".)"), 2, zones.zones_of(draft) == zones.HEADING)
    places = np.concatenate(
        [places, starts[draft.is_among(starts, ["abstract"]) & draft.is_among(starts + 1, ":—")] + 2]
    )
    for _ in range(2):
        places += ~draft.has(places, OPENS_ALNUM) & (draft.token.take(places) > 0)
    return places[draft.has(places, HAS_LETTER)]


def _spells(short: str, long: list[str]) -> int:
    """How many of the last words an acronym stands for, or 0."""
    letters = [letter for letter in short.removesuffix("s") if letter.isalpha()]
    for count in range(min(len(long), max(len(letters) - 2, 1)), min(len(long), len(letters) + 2) + 1):
        text = " ".join(long[-count:])
        rest = iter(text)
        if letters and text[:1] == letters[0] and text != short and all(letter in rest for letter in letters):
            return count
    return 0


def _definitions(draft: Draft) -> tuple[Ints, Bools]:
    """The acronyms that follow their long forms in brackets, and the tokens of those long forms."""
    places = draft.where(draft.words.among("(")) + 1
    lengths = draft.words.trait("length").take(draft.token.take(places))
    places = places[draft.has(places, HAS_LETTER) & draft.is_among(places + 1, "),;") & (lengths > 1) & (lengths < 10)]
    defined, expansion = [], np.zeros(len(draft), np.bool_)
    for place in places.tolist():
        before = draft.words.spell(draft.token[max(place - 9, 0) : place - 1])
        if count := _spells(
            draft.text(place), before[len(before) - before[::-1].index("") :] if "" in before else before
        ):
            defined.append(place)
            expansion[place - 1 - count : place - 1] = True
    return np.array(defined, np.intp), expansion


def _in_doubt(draft: Draft, zone: Ints, expansion: Bools) -> Ints:
    words = draft.words
    lower = words.listed("lower").astype(np.int32)
    capitals = words.listed("title") + words.listed("upper") + words.listed("mixed")
    plain = (
        words.having(ALPHA)
        & (capitals * 12 <= lower)
        & ((lower >= 5) | ((words.listed("level") <= 35) & (words.listed("name_level") > 80)))
    )
    plain &= words.trait("length") > 1
    proper = draft.tag == tags.PROPN
    doubt = ~draft.each(plain) | proper | expansion | (zone == zones.FRONT) | (zone == zones.HEADING)
    leads = proper | draft.each(words.among('.:?”"“'))
    content = tags.tag_set(tags.NOUN, tags.ADJ, tags.VERB).take(draft.tag)
    doubt[1:] |= (leads[:-1] & (content[1:] | ~proper[:-1]) & ~draft.opens[1:]) | (
        draft.each(words.among(")"))[:-1] & (zone[1:] == zones.CAPTION)
    )
    doubt[:-1] |= proper[1:] & content[:-1]
    places = np.flatnonzero(doubt & draft.each(words.having(HAS_LETTER) & (words.trait("length") <= LONGEST_WORD)))
    return places[draft.in_documents(places, draft.english & ~draft.cased)]


def _split(words: Words, tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """For each token how many parts it has, and for each part its code and its case in the whole's usual spelling."""
    marked = np.flatnonzero(words.mask(np.unique(tokens[words.having(HAS_MARK).take(tokens)]).tolist()))
    strings = words.spell(marked)
    parts = list(map(parts_of, strings))
    size = len(words)
    counts, firsts = np.ones(size, np.intp), np.arange(size)
    counts[marked] = list(map(len, parts))
    firsts[marked] = size + offsets(counts[marked])[:-1]
    codes = np.concatenate([np.arange(size), words.codes([part for own in parts for part in own])])
    cases = np.concatenate(
        [np.zeros(size, np.intp), np.array([case for word in strings for case in listed_cases(word)], np.intp)]
    )
    rows = ranges(firsts.take(tokens), counts.take(tokens))
    return counts.take(tokens), codes.take(rows), cases.take(rows)


def doubtful_parts(draft: Draft) -> Parts:
    words, sentences = draft.words, zones.Sentences.of(draft)
    # Keywords are front matter, but are written like prose.
    style = np.where(draft.is_among(sentences.starts, ("keywords", "key")), zones.BODY, zones.zones_of(draft))
    zone = np.repeat(
        np.append(zones.BODY, style).astype(np.int8), np.diff(sentences.starts, prepend=0, append=len(draft))
    )
    is_initial = np.zeros(len(draft), np.bool_)
    is_initial[_initials(draft, sentences.starts)] = True
    definitions, expansion = _definitions(draft)
    tokens = _in_doubt(draft, zone, expansion)
    counts, codes, whole = _split(words, draft.token.take(tokens))
    places, number = np.repeat(tokens, counts), ranges(np.zeros_like(counts), counts)
    docs, tag = draft.doc(places), draft.tag.take(places)

    distinct = pa.array(docs.astype(np.int64) << 32 | codes).dictionary_encode()
    groups, keys = numbers(distinct.indices).astype(np.intp), numbers(distinct.dictionary)
    uses = np.bincount(groups, minlength=len(keys))
    short = draft.spell(definitions)
    forms = [form for word in short for form in (word, word.removesuffix("s"), word + "s")]
    defined = np.isin(keys, np.repeat(draft.doc(definitions), 3).astype(np.int64) << 32 | words.find(forms))
    present = np.flatnonzero(words.mask([]) | (np.bincount(codes, minlength=len(words)) > 0))
    looks = np.zeros((len(words), 4), np.uint32)
    looks[present] = np.array(list(map(look, words.spell(present))), np.uint32).reshape(-1, 4)
    plurals = np.array(
        [code for code in present[words.listed("level").take(present) > 50].tolist() if words.strings[code][-1] == "s"],
        np.intp,
    )
    singular = np.zeros(len(words), np.int64)
    singular[plurals] = words.find([word[:-1] for word in words.spell(plurals)])
    has_singular = singular.take(keys & 0xFFFFFFFF) > 0
    has_singular[has_singular] = np.isin((keys >> 32 << 32 | singular.take(keys & 0xFFFFFFFF))[has_singular], keys)

    beside_name = (draft.tag.take(places - 1) == tags.PROPN) | (draft.tag.take(places + 1) == tags.PROPN)
    by_word, hashes = usage(words), words.trait("word")
    by_place: dict[str, Cue] = {f"{name}_": values.take(codes) for name, values in by_word.items()}
    by_place |= {f"part_{name}": words.trait(name).take(codes) for name in ("shape", "suffix", "prefix")}
    own = hashes.take(draft.token.take(places))
    by_place |= {
        "part": hashes.take(codes),
        "sounds": looks[:, 0].take(codes),
        "form": looks[:, 1].take(codes),
        "known": ((by_word["support"] > 0) + 2 * (words.listed("level") <= 70)).take(codes),
        "slot": np.minimum(number, 2) * 4 + np.minimum(np.repeat(counts, counts), 3),
        "whole": whole,
        "uses": magnitude(uses).take(groups),
        "proper": share(np.bincount(groups[tag == tags.PROPN], minlength=len(keys)), uses).take(groups),
        "determined": share(
            np.bincount(groups[draft.tag.take(places - 1) == tags.DET], minlength=len(keys)), uses
        ).take(groups),
        "beside_name": share(np.bincount(groups[beside_name], minlength=len(keys)), uses).take(groups),
        "stem": looks[:, 2].take(codes),
        "part_ending": looks[:, 3].take(codes),
        "sibling": hashes.take(np.where(number > 0, np.roll(codes, 1), np.roll(codes, -1)))
        * (np.repeat(counts, counts) > 1),
        # By convention a mouse gene is Pax6, and a human one PAX6.
        "murine": (draft.per_document(draft.where(words.among(("mouse", "mice")))) * 400 > draft.lengths).take(docs),
        "defined": defined.take(groups),
        "plural": has_singular.take(groups),
        "left_pair": lexicon().pairs(hashes.take(draft.token.take(places - 1)), own),
        "right_pair": lexicon().pairs(own, hashes.take(draft.token.take(places + 1))),
        "initial": is_initial.take(places) & (number == 0),
        "genre": is_scientific(draft).take(docs),
    }
    context = Context(draft, places, by_word, {"zone": zone, "expansion": expansion}, by_place)
    return Parts(context, codes, number, is_initial, groups)


def _agreed(parts: Parts, odds: Ints) -> Ints:
    """A document writes a rare word one way, so each use leans to what its other uses and its neighbours suggest."""
    odds = odds.astype(np.int32) - odds[:, LOWER, None]
    inside = np.flatnonzero(parts.context["initial"] == 0)
    groups, size = parts.groups.take(inside), int(parts.groups.max(initial=0)) + 1
    uses = np.maximum(np.bincount(groups, minlength=size), 1)
    means = np.stack(
        [np.bincount(groups, odds[inside, case], size).astype(np.int32) // uses for case in range(4)], axis=1
    )
    is_rare = parts.context["lowness_"] < 5
    agreed: Ints = np.where(is_rare[:, None], (odds + means.take(parts.groups, axis=0)) // 2, odds)
    # A name often runs over several words.
    places = parts.context.places
    capital = np.zeros(int(places.max(initial=0)) + 2, np.int32)
    capital[places.take(inside)] = np.clip(agreed[inside, TITLE], 0, 2 * UNIT)
    agreed[:, TITLE] += (capital.take(places - 1) + capital.take(places + 1)) * 2 // 5
    return agreed


@rule("restore-case")
def restore_case(draft: Draft) -> Replacements:
    """The input was lower-cased, and this word opens a sentence or is a name, a unit or an acronym.

    A model weighs the lexicon, the neighbours, and how the document uses and defines the word.
    """
    words = draft.words
    if not (draft.english & ~draft.cased).any():
        return Replacements.removing(*np.zeros((2, 0), np.intp))
    parts = doubtful_parts(draft)
    places = parts.context.places
    chosen = _agreed(parts, MODEL.score(parts.context)).argmax(axis=1) << 2 * parts.numbers
    cases = np.bincount(places, chosen, len(draft)).astype(np.int32)
    initials = np.flatnonzero(parts.initial)
    initials = initials[(cases.take(initials) & 3 == LOWER) & draft.in_documents(initials, ~draft.cased)]
    cases[
        [
            place
            for place, word in zip(initials.tolist(), draft.spell(initials), strict=True)
            if parts_of(word) and word[0].isalpha()
        ]
    ] += TITLE
    places = np.flatnonzero(cases)
    distinct = pa.array(draft.token.take(places).astype(np.int64) << 16 | cases.take(places)).dictionary_encode()
    keys = numbers(distinct.dictionary)
    tokens = words.codes(list(map(spelt, words.spell(keys >> 16), (keys & 0xFFFF).tolist()))).take(
        numbers(distinct.indices)
    )
    differs = (tokens != draft.token.take(places)) & (words.trait("case").take(draft.token.take(places)) == LOWER)
    places = places[differs]
    return Replacements.single(places, places + 1, tokens[differs], draft.lemma.take(places), draft.tag.take(places))
