"""Which words might have had capitals, and the evidence that the case model weighs for each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, numbers, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import lexicon
from lemmend.text.models import Context, Cue, Model, magnitude, share
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation import acronyms
from lemmend.text.sentences.annotation.spellings import listed_cases, look, parts_of, usage
from lemmend.text.words import ALPHA, HAS_DIGIT, HAS_LETTER, HAS_MARK, INFLECTED, LONGEST_WORD, OPENS_ALNUM, Words

MODEL = Model(
    "case",
    """part, part tag, part word-1, part word+1, part shape+1, part_shape slot, part_suffix dictionary_,
    part_prefix part_shape, sounds known, sounds form, sounds tag known, usual_ support_, usual_ support_ tag,
    usual_ slot, usual_ zone, dictionary_ form, dictionary_ tag known, cited_ known form, whole slot,
    whole usual_, word slot, shape slot part_shape, proper uses known, proper tag lowness_, proper dictionary_,
    defined lowness_, defined part_shape, expansion tag, left_pair lowness_, right_pair lowness_,
    left_pair right_pair tag, word-1 lowness_, word+1 lowness_, word-1 part_shape known, word+1 part_shape known,
    word-2 word-1 known, word+1 word+2 known, word-1 word+1 part_shape, tag-1 tag tag+1 lowness_, tag-2 tag-1 tag,
    tag tag+1 tag+2, usual-1 tag lowness_, usual+1 tag lowness_, word-1 usual-2 tag, word+1 usual+2 tag,
    dictionary-1 tag-1 tag, dictionary+1 tag+1 tag, shape-1 shape+1 part_shape, zone tag, zone lowness_ word-1,
    zone shape-1 shape+1 known, initial lowness_, initial zone word-1, genre tag lowness_, genre tag-1 tag tag+1,
    genre dictionary_, genre proper known, plural part_shape known, murine part_shape known,
    murine usual_ part_shape, murine word+1 part_shape, murine form part_shape, genre word-1 lowness_,
    genre word+1 lowness_, genre part, genre usual-1 tag-1 lowness_, genre usual+1 tag+1 lowness_,
    genre dictionary-1 lowness_ tag, genre dictionary+1 lowness_ tag, genre right_pair tag, genre left_pair tag,
    stem part_shape, stem murine, determined uses known, determined sounds, determined part_suffix known,
    uses sounds known, uses usual_, uses dictionary_, beside_name lowness_ uses, beside_name tag genre,
    sibling part_shape slot, part_suffix known tag, part_ending known,
    chemical form part_shape, chemical part, chemical form defined""",
)
_CHEMISTRY = tags.word_set(
    "solution solvent aqueous ion ions catalyst synthesized nanoparticles spectra nmr mmol oxide metal metals reaction"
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
    # The document defines the part as the initials of some words.
    is_initialism: Bools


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
    marked = np.flatnonzero(words.mask(tokens) & words.having(HAS_MARK))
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


def _in_document(docs: Ints, codes: Ints) -> Ints:
    """One number for a string in a document."""
    return docs.astype(np.int64) << 32 | codes


def _among(keys: Ints, others: Ints) -> Bools:
    return numbers(pc.is_in(keys, pa.array(others)))


def _document_cues(draft: Draft, places: Ints, groups: Ints, keys: Ints, defined: Ints) -> dict[str, Cue]:
    """What all the uses of each part in its document show."""
    words, tag = draft.words, draft.tag
    docs, codes, uses = keys >> 32, keys & 0xFFFFFFFF, np.bincount(groups, minlength=len(keys))
    forms = [form for word in draft.spell(defined) for form in (word, word.removesuffix("s"), word + "s")]
    plurals = np.flatnonzero((words.listed("level") > 50).take(codes) & words.having(INFLECTED).take(codes))
    singulars = words.find([word[:-1] * word.endswith("s") for word in words.spell(codes.take(plurals))])
    has_singular = np.zeros(len(keys), np.bool_)
    has_singular[plurals] = _among(_in_document(docs.take(plurals), singulars), keys)

    def share_of_uses(chosen: Bools) -> Ints:
        return share(np.bincount(groups[chosen], minlength=len(keys)), uses)

    cues = {
        "uses": magnitude(uses),
        "proper": share_of_uses(tag.take(places) == tags.PROPN),
        "determined": share_of_uses(tag.take(places - 1) == tags.DET),
        "beside_name": share_of_uses((tag.take(places - 1) == tags.PROPN) | (tag.take(places + 1) == tags.PROPN)),
        "defined": _among(keys, _in_document(np.repeat(draft.doc(defined), 3), words.find(forms))),
        "plural": has_singular,
        "genre": is_scientific(draft).take(docs),
        "chemical": (draft.mentions(_CHEMISTRY) * 300 > draft.lengths).take(docs),
        # By convention a mouse gene is Pax6, and a human one PAX6.
        "murine": (draft.mentions(("mouse", "mice")) * 400 > draft.lengths).take(docs),
    }
    return {name: cue.take(groups) for name, cue in cues.items()}


def _word_cues(words: Words, codes: Ints, by_word: dict[str, Ints]) -> dict[str, Cue]:
    """What each part's spelling and the lexicon show. A name that ends in _ is the part's, not its token's."""
    which, present = distinct(codes)
    looks = words.values(look, present, (np.uint32, 4))
    cues = dict(zip(("sounds", "form", "stem", "part_ending"), looks.T, strict=True))
    cues |= {f"{name}_": values.take(present) for name, values in by_word.items()}
    cues |= {f"part_{name}": words.trait(name).take(present) for name in ("shape", "suffix", "prefix")}
    cues["part"] = words.trait("word").take(present)
    cues["known"] = (cues["support_"] > 0) + 2 * (words.listed("level").take(present) <= 70)
    return {name: cue.astype(np.uint32).take(which) for name, cue in cues.items()}


def doubtful_parts(draft: Draft) -> Parts:
    words, starts = draft.words, np.flatnonzero(draft.opens)
    # Keywords are front matter, but are written like prose.
    style = np.where(draft.is_among(starts, ("keywords", "key")), zones.BODY, zones.zones_of(draft))
    zone = np.repeat(np.append(zones.BODY, style).astype(np.int8), np.diff(starts, prepend=0, append=len(draft)))
    is_initial = np.zeros(len(draft), np.bool_)
    is_initial[_initials(draft, starts)] = True
    defined = acronyms.definitions(draft)
    tokens = _in_doubt(draft, zone, defined.expansion)
    counts, codes, whole = _split(words, draft.token.take(tokens))
    places, number, siblings = (
        np.repeat(tokens, counts),
        ranges(np.zeros_like(counts), counts),
        np.repeat(counts, counts),
    )
    groups, keys = distinct(_in_document(draft.doc(places), codes))

    by_word, hashes = usage(words), words.trait("word")
    before, own, after = (draft.trait("word").take(places + step) for step in (-1, 0, 1))
    by_place = _word_cues(words, codes, by_word) | _document_cues(draft, places, groups, keys, defined.places)
    by_place |= {
        "slot": np.minimum(number, 2) * 4 + np.minimum(siblings, 3),
        "whole": whole,
        "sibling": hashes.take(np.where(number > 0, np.roll(codes, 1), np.roll(codes, -1))) * (siblings > 1),
        "left_pair": lexicon().pairs(before, own),
        "right_pair": lexicon().pairs(own, after),
        "initial": is_initial.take(places) & (number == 0),
    }
    context = Context(draft, places, by_word, {"zone": zone, "expansion": defined.expansion}, by_place)
    initialisms = defined.places[defined.are_initials]
    is_initialism = _among(keys, _in_document(draft.doc(initialisms), draft.token.take(initialisms)))
    is_initialism &= words.listed("lower").take(keys & 0xFFFFFFFF) < 20
    return Parts(context, codes, number, is_initial, groups, is_initialism.take(groups))
