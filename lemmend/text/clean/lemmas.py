"""Wrong lemmas. A judge sees a word in lower case, its lemma and its tag, and gives a better lemma or None."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from lemmend.text import lexicon as classes
from lemmend.text import morphology, tags
from lemmend.text.arrays import Ints, distinct
from lemmend.text.changes import Lemmas
from lemmend.text.clean.pieces import lemmas_by
from lemmend.text.draft import Draft
from lemmend.text.keys import Keys, KeyTable, keys_of
from lemmend.text.lexicon import DATA, lexicon, remembered
from lemmend.text.morphology import commonness, fresh_lemma, is_a, is_name, kind_named, lemma_of, singular, verb_base
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, BLANK, EDGE, HAS_LETTER, INFLECTED, LONGEST_WORD

Judge = Callable[[str, str, int], str | None]

# Most lemmas are right. training/lemmas.py asks the judges about those of common words, and keeps their keys here.
SOUND_LEMMAS = DATA / "sound-lemmas.npy"

_JUDGES: list[Judge] = []
_OPEN_CLASSES = (tags.NOUN, tags.PROPN, tags.VERB, tags.ADJ, tags.ADV)
_INFLECTING = tags.tag_set(tags.NOUN, tags.VERB, tags.PROPN)
_SUPPLETIVE = tags.word_set("be go good well bad badly far much many little person have will would not")
# Words of their own in one sense and plurals in another, so the input's lemma stands.
_EITHER_WAY = tags.word_set("people means goods")
# The input's lemma stands unless ours is this many times commoner.
_RIVAL_SPELLING, _RIVAL_WORD = 20, 8
_PLAIN = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_INFLECTIONS = ("s", "ed", "ing", "er", "est", "men")


@remembered
def verdict(word: str, lemma: str, tag: int) -> tuple[int, str] | None:
    """The first judge that objects, and its lemma."""
    lemma = lemma.lower()
    for number, judge in enumerate(_JUDGES):
        if better := judge(word, lemma, tag):
            return (number, better) if better != lemma else None
    return None


def judged(word: str, lemma: str, tag: int) -> str:
    """The lemma that the judges would leave."""
    found = verdict(word, lemma, tag)
    return found[1] if found else lemma


def analysis_keys(words: Keys, lemmas: Keys, given: Ints) -> Keys:
    """One key for each word, lemma and tag together."""
    mixed: Keys = words * np.uint64(0xC2B2AE3D27D4EB4F) + lemmas + given.astype(np.uint64)
    return mixed * np.uint64(0xD6E8FEB86659FD93)


@functools.cache
def _sound() -> KeyTable:
    return KeyTable(np.load(SOUND_LEMMAS))


@remembered
def _irregular() -> KeyTable:
    irregular = lexicon().irregular
    return KeyTable(keys_of(pa.array(list(irregular["verb"] | irregular["noun"]))))


def _doubted(draft: Draft) -> Ints:
    """The places of the words that are inflected or have another lemma, unless that is known to be sound."""
    words = draft.words
    keys, lower = words.trait("key"), words.trait("lower")
    inflected = draft.each(words.having(INFLECTED) | (_irregular().find(keys) > 0))
    places = np.flatnonzero(inflected | (draft.token != draft.lemma))
    token, lemma, tag = (column.take(places).astype(np.intp) for column in (draft.token, draft.lemma, draft.tag))
    kept = (lower.take(token) != lemma) | (inflected.take(places) & _INFLECTING.take(tag))
    kept &= words.having(HAS_LETTER).take(token)
    kept &= _sound().find(analysis_keys(keys.take(token), keys.take(lemma), tag)) == 0
    return places.compress(kept)


def _verdicts(draft: Draft) -> Ints:
    """Rows of place, judge and lemma, worked out once for each distinct word, lemma and tag."""
    words, places = draft.words, _doubted(draft)
    token, lemma, lower = draft.token.take(places), draft.lemma.take(places), words.trait("lower")
    # Where the input has capitals, `DLs` shows itself to be the plural of an acronym, and `AIDS` to be none.
    case = words.trait("case").take(token)
    is_acronym = (case == classes.MIXED) & words.having(INFLECTED | ALPHA).take(token)
    is_acronym |= (case == classes.UPPER) & (lower.take(lemma) == lower.take(token))
    analyses = lower.take(token).astype(np.int64) << 33 | lemma.astype(np.int64) << 5 | draft.tag.take(places)
    places, (which, keys) = places[~is_acronym], distinct(analyses[~is_acronym])
    triples = words.spell(keys >> 33), words.spell(keys >> 5 & 0xFFFFFFF), (keys & 31).tolist()
    outcomes = np.full((len(keys), 2), -1)
    verdicts = {at: found for at, found in enumerate(map(verdict, *triples)) if found}
    outcomes[list(verdicts), 0] = [judge for judge, _ in verdicts.values()]
    outcomes[list(verdicts), 1] = words.codes([better for _, better in verdicts.values()])
    rows = np.column_stack([places, outcomes.take(which, axis=0)])
    rows = rows[rows[:, 1] >= 0]
    # Where a document writes `medium` too, its `media` is a true plural.
    latin = np.flatnonzero((rows[:, 1] == _JUDGES.index(false_singular)) & ~draft.has(rows[:, 0], INFLECTED))
    singulars = draft.uses(draft.doc(rows[latin, 0]), draft.lemma.take(rows[latin, 0]))
    return np.delete(rows, latin[singulars >= 2], axis=0)


def lemma_rule(name: str) -> Callable[[Judge], Judge]:
    """Register a judge. A token goes to the first one that answers, which may answer with the lemma as it is."""

    def register(judge: Judge) -> Judge:
        number = len(_JUDGES)
        _JUDGES.append(judge)

        @rule(name)
        @functools.wraps(judge)
        def detect(draft: Draft) -> Lemmas:
            verdicts = draft.derived("lemma verdicts", lambda: _verdicts(draft))
            places, _, lemma = verdicts[verdicts[:, 1] == number].T
            return Lemmas(places, lemma)

        return judge

    return register


@rule("missing-lemma", any_language=True, overrides_protection=True)
def missing_lemma(draft: Draft) -> Lemmas:
    """The input has no lemma for this token. A protected word, or one in another language, is its own lemma."""
    words = draft.words
    blank, dash = words.find(("", "_"))
    places = np.flatnonzero(((draft.lemma == blank) | (draft.lemma == dash)) & (draft.lemma != EDGE))
    places = places[~draft.has(places, BLANK)]
    lemma = words.trait("lower").take(draft.token.take(places))
    english = draft.in_documents(places, draft.english) & ~draft.is_among(places, draft.options.protected)
    english &= words.trait("length").take(lemma) <= LONGEST_WORD
    lemma[english] = lemmas_by(fresh_lemma, words, lemma[english], draft.tag.take(places[english]))
    return Lemmas(places, lemma)


@lemma_rule("pronoun-lemma")
def pronoun_lemma(word: str, lemma: str, tag: int) -> str | None:
    """Older carrels give every pronoun the lemma `-PRON-`; `them` gets `they`."""
    return fresh_lemma(word, tags.PRON) if lemma == "-pron-" else None


@lemma_rule("unrelated-lemma")
def unrelated_lemma(word: str, lemma: str, tag: int) -> str | None:
    """The lemma belongs to another word: `harbour` has `you`. Irregular forms such as `went` stay."""
    if tag not in _OPEN_CLASSES or not lemma or len(word) > LONGEST_WORD or not _PLAIN.fullmatch(word):
        return lemma
    if len(word) <= 3 or word[0] == lemma[0] or not word[0].isascii():
        return None
    is_irregular = (
        lemma in _SUPPLETIVE
        or lemma.endswith(word)
        or any(lemma in forms.get(word, ()) for forms in lexicon().irregular.values())
    )
    return None if is_irregular else lemma_of(word, tag)


@lemma_rule("false-singular")
def false_singular(word: str, lemma: str, tag: int) -> str | None:
    """The noun only looks like a plural: `data` is not `datum`, nor `mathematics` `mathematic`."""
    if tag not in (tags.NOUN, tags.PROPN):
        return None
    if morphology.is_invariant(word):
        return lemma if word in _EITHER_WAY else word
    if lemma == word or not word.endswith("s"):
        return None
    is_own_word = is_a(word, classes.NOUN) and not is_a(lemma, classes.NOUN) and not singular(word)
    return word if is_own_word and not is_name(lemma) else None


@lemma_rule("name-lemma")
def name_lemma(word: str, lemma: str, tag: int) -> str | None:
    """A name or an acronym was inflected like a word: `sayed` is not a form of `say`."""
    last = word.rpartition("-")[2]
    if lemma == word or not is_name(word) or lexicon().is_word(last) or not last.isalpha():
        return None
    if not word.endswith(_INFLECTIONS) or kind_named(word) == lemma:
        return lemma
    book = lexicon()
    is_plural = word == lemma + "s" and (
        book.form(word) == book.form(lemma) + "s" != book.form(word).capitalize()
        or word.endswith(morphology.KIND_ENDINGS)
        or not (book.value("title", word) + book.value("upper", word) or book.value("name_level", word) <= 60)
    )
    is_verb = tag == tags.VERB and verb_base(word)
    return None if is_verb else lemma if is_plural else word


def _reduced(word: str, tag: int) -> str:
    head, hyphen, last = word.rpartition("-")
    base = verb_base(last) if tag == tags.VERB else singular(last) if tag in (tags.NOUN, tags.PROPN) else ""
    return base and head + hyphen + base


@lemma_rule("invented-lemma")
def invented_lemma(word: str, lemma: str, tag: int) -> str | None:
    """The lemma is no word: `pretraine` is `pretrain`, and `lense` is `lens`."""
    last = lemma.rpartition("-")[2]
    if lemma == word or (lexicon().is_word(last, 60) and (tag != tags.VERB or is_a(last, classes.VERB))):
        return None
    if tag == tags.VERB:
        is_listed = lemma in lexicon().irregular["verb"].get(word, ()) or not word.endswith(("ed", "ing"))
        return _reduced(word, tag) or (lemma if is_listed else lemma_of(word, tag))
    if tag in (tags.ADJ, tags.ADV):
        return word if lexicon().is_word(word) and not lexicon().is_word(lemma) else None
    is_singular = word.endswith(("ss", "us", "is")) and lexicon().is_word(word, 80) and not lexicon().is_word(lemma, 80)
    # Nobody writes `wikinew`, so `wikinews` is no plural.
    is_singular |= word.endswith("s") and lexicon().value("title", word) > 0 and lemma not in lexicon()
    return _reduced(word, tag) or (word if is_singular else None)


@lemma_rule("wrong-word-lemma")
def wrong_word_lemma(word: str, lemma: str, tag: int) -> str | None:
    """The lemma is a real word, but not this one's: `hated` is a form of `hate`, not of `hat`."""
    if lemma == word or not word.endswith(("s", "ed", "ing")):
        is_own_noun = (
            tag == tags.NOUN and word.endswith("men") and is_a(word, classes.NOUN) and not is_a(lemma, classes.NOUN)
        )
        return word if is_own_noun else None
    better = _reduced(word, tag)
    # `putted` is a form of `putt` too, and `fulfil` is as right as `fulfill`.
    is_variant = (tag == tags.VERB and lemma == better + better[-1:]) or (
        better == lemma + "l"
        and lexicon().value("articles", lemma) * _RIVAL_SPELLING > lexicon().value("articles", better)
    )
    # `premiered` may as well be a form of `premiere` as of `premier`, but `singing` is hardly one of `singe`.
    is_variant |= lemma == better + "e" and commonness(lemma) * _RIVAL_WORD > commonness(better)
    return None if is_variant else better or None


@lemma_rule("unreduced-lemma")
def unreduced_lemma(word: str, lemma: str, tag: int) -> str | None:
    """A plural or a verb form was left as its own lemma: `models` gets `model`."""
    if lemma != word or tag not in (tags.NOUN, tags.PROPN, tags.VERB):
        return None
    if tag == tags.PROPN or is_name(word):
        return kind_named(word) or None
    if tag == tags.NOUN:
        book = lexicon()
        # `mars` is seldom the plural of `mar`.
        is_mostly_name = book.value("title", word) + book.value("upper", word) > 2 * book.value("lower", word) + 2
        return None if is_mostly_name else lemma_of(word, tag)
    # `lay` and `seed` are verbs in their own right, and `herring` and `clove` are nouns with a wrong tag.
    last = word.rpartition("-")[2]
    base = verb_base(last)
    is_noun = is_a(last, classes.NOUN) and not (is_a(base, classes.VERB) and commonness(base) > 2 * commonness(last))
    return lemma_of(word, tag) if base and not is_a(last, classes.VERB) and not is_noun else None


@rule("plural-acronym")
def plural_acronym(draft: Draft) -> Lemmas:
    """The plural of an acronym gets its singular, `gpus` `gpu`, where the lexicon or the document has that."""
    words = draft.words
    short = words.having(HAS_LETTER | INFLECTED) & (words.trait("length") <= 7) & (words.trait("length") > 2)
    singulars = words.results(_acronym_singular, words.containing("(?i)s$", short & (words.listed("level") > 50)))
    places = draft.where(words.mask(singulars))
    places = places[tags.tag_set(tags.NOUN, tags.PROPN).take(draft.tag.take(places))]
    places = places[draft.lemma.take(places) == words.trait("lower").take(draft.token.take(places))]
    found = [singulars[code] for code in draft.token.take(places).tolist()]
    lemma = words.codes([single for single, _ in found])
    certain = np.array([sure for _, sure in found], np.bool_)
    used = draft.uses(draft.doc(places), lemma) > 1
    return Lemmas(places[certain | used], lemma[certain | used])


def _acronym_singular(word: str) -> tuple[str, bool] | None:
    """The singular, and whether the spelling alone makes it certain."""
    book, lower = lexicon(), word.lower()
    form = word if word != lower else book.form(lower)
    if not lower.endswith("s") or lower.endswith("ss") or not lower.isalnum() or lower[:-1].isdecimal():
        return None
    if re.search("[A-Z][A-Z0-9]s$", form):
        return lower[:-1], len(word) > 3 or word != lower
    return None if form or book.is_word(lower, 80) or len(word) < 4 else (lower[:-1], False)


@rule("user-lemma", any_language=True, overrides_protection=True)
def user_lemma(draft: Draft) -> Lemmas:
    """The settings give this word's lemma."""
    given = draft.options.lemmas
    places = draft.where(draft.words.among(given))
    return Lemmas(places, draft.words.codes([given[word.lower()] for word in draft.spell(places)]))
