"""The dictionary form of an English word, from its spelling, its tag and the lexicon."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmend.text import lexicon as classes
from lemmend.text import senses, tags
from lemmend.text.lexicon import lexicon, list_lines, remembered, word_list
from lemmend.text.shard import UPOS
from lemmend.text.tags import PREFIXES

# Nouns that look like plurals but are used as words of their own.
INVARIANT = word_list("invariant_nouns")
_FUNCTION_LEMMAS = {
    (form, UPOS.index(tag)): lemma
    for lemma, listed, *forms in map(str.split, list_lines("function_lemmas"))
    for tag in listed.split(",")
    for form in forms
}
# Plurals that name a kind of people, or a day.
KIND_ENDINGS = ("ans", "crats", "days", "erners", "ids", "ists", "ites")
# A rarer verb form, such as `gan` for `gin`, is more often another word.
_RAREST_IRREGULAR = 60
_ONE_SYLLABLE_CVC = re.compile(r"(?:[^aeiouy]*|s?qu)[aeiou][^aeiouwxy]")
_VERB_ENDING = re.compile(r"(?<=\w{3})(?:([^aeo]at|[iy][sz])(?:ed|ing)|ifi(?:ed|es)|ifying)$")
_NOT_PLURAL = ("ss", "us", "is", "ics", "'s", "’s")


def is_a(word: str, word_class: int) -> bool:
    return bool(lexicon().value("classes", word) & word_class)


def commonness(word: str) -> int:
    book = lexicon()
    return book.value("senses", word) * 4 + book.value("articles", word) + (100 - book.value("level", word)) // 10


def is_name(word: str) -> bool:
    """Whether the word is known with a capital, and hardly without."""
    book = lexicon()
    if word not in book or book.is_word(word):
        return False
    capitals = book.value("title", word) + book.value("upper", word) + book.value("cited_capital", word)
    return book.value("name_level", word) <= 80 or capitals > 2 * book.value("lower", word)


def verb_stems(word: str) -> Iterator[str]:
    """The verbs of which this would be the regular past, participle or -s form."""
    if word.endswith("s"):
        yield from plural_stems(word)
        return
    ending = "ing" if word.endswith("ing") else "ed" if word.endswith("ed") else ""
    stem = word.removesuffix(ending)
    if not ending or len(stem) < 2:
        return
    if ending == "ed" and stem.endswith("i"):
        yield stem[:-1] + "y"
    if ending == "ing" and len(stem) == 2 and stem.endswith("y"):
        yield stem[0] + "ie"
    # `hat` would double its t, and `agre` is no stem of `agreed`.
    if not _ONE_SYLLABLE_CVC.fullmatch(stem) and not (ending == "ed" and stem.endswith("e")):
        yield stem
    if not (ending == "ing" and stem.endswith("e")):
        yield stem + "e"
    if (stem[-1] == stem[-2] and stem[-1] not in "aeiou") or stem.endswith("ick"):
        yield stem[:-1]


def plural_stems(word: str) -> Iterator[str]:
    if len(word) < 3 or not word.endswith("s") or word.endswith("ss"):
        return
    if word.endswith("ies"):
        yield word[:-3] + "y"
    if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        yield word[:-2]
    yield word[:-1]


def _commonest(words: list[str]) -> str:
    return max(words, key=commonness, default="")


def _prefixed(word: str) -> Iterator[tuple[str, str]]:
    return ((word[:cut], word[cut:]) for cut in range(2, min(8, len(word) - 3)) if word[:cut] in PREFIXES)


def _listed_verb(word: str) -> str:
    book = lexicon()
    is_archaic = book.value("level", word) > _RAREST_IRREGULAR and len(word) <= 4
    irregular = [base for base in book.irregular["verb"].get(word, ()) if is_a(base, classes.VERB) and not is_archaic]
    regular = [stem for stem in verb_stems(word) if is_a(stem, classes.VERB)]
    return _commonest(irregular + regular)


@remembered
def verb_base(word: str) -> str:
    """The verb that this is a form of, or "" if the lexicon cannot say."""
    book = lexicon()
    if book.is_word(word, 80) and not is_name(word) and (base := _listed_verb(word)):
        return base
    for prefix, rest in _prefixed(word):
        if book.is_word(rest) and (base := _listed_verb(rest)):
            return prefix + base
    if is_name(word) or (is_a(word, classes.NOUN) and not word.endswith("ing")):
        return ""
    if word.endswith("s") and (noun := singular(word)):
        return noun
    # English makes a verb of any noun, but a short stem fits too many names.
    if book.is_word(word, 80):
        return _commonest([stem for stem in verb_stems(word) if len(stem) >= 3 and book.is_word(stem, 80)])
    stems = [stem for stem in verb_stems(word) if len(stem) >= 4 and book.is_word(stem, 35 if len(stem) == 4 else 80)]
    return _commonest(stems)


def guessed_verb_base(word: str) -> str:
    """For a verb that no dictionary has yet, where its ending or its last part shows it to be one."""
    if is_name(word) or lexicon().value("classes", word):
        return word
    if found := _VERB_ENDING.search(word):
        return word[: found.start()] + (f"{found[1]}e" if found[1] else "ify")
    for cut in range(3, len(word) - 5):
        if (
            lexicon().is_word(word[:cut], 50)
            and lexicon().is_word(word[cut:], 35)
            and (base := _listed_verb(word[cut:]))
        ):
            return word[:cut] + base
    return word


def is_invariant(word: str) -> bool:
    if word in INVARIANT or word[2:].endswith("omics") or word.endswith(("informatics", "species")):
        return True
    if word.endswith("ics") and is_a(word, classes.NOUN):
        return not is_a(word[:-1], classes.NOUN)
    return False


@remembered
def singular(word: str) -> str:
    """The noun that this is the plural of, or "" if the lexicon cannot say."""
    book = lexicon()
    if is_invariant(word):
        return word
    irregular = [base for base in book.irregular["noun"].get(word, ()) if book.is_word(base)]
    regular = _commonest([stem for stem in plural_stems(word) if is_a(stem, classes.NOUN)])
    if irregular and not (regular and book.value("level", regular) <= 10 and word.endswith(("ses", "xes"))):
        # `leaves` and `axes` are seldom the plurals of `leave` and `axe`.
        return _commonest([base for base in irregular if base != word[:-1]] or irregular)
    if regular:
        return regular
    if word.endswith("men") and is_a(word[:-3] + "man", classes.NOUN) and not is_a(word, classes.NOUN):
        return word[:-3] + "man"
    if word.endswith(_NOT_PLURAL):
        return ""
    if listed := _commonest([stem for stem in plural_stems(word) if len(stem) > 2 and book.is_word(stem, 80)]):
        return listed
    return next(
        (prefix + base for prefix, rest in _prefixed(word) if book.is_word(rest) and (base := singular(rest))), ""
    )


@remembered
def kind_named(word: str) -> str:
    """The singular, if this is the plural of a kind that takes a capital: `muslims`, `sundays`, but not `adams`."""
    for stem in plural_stems(word):
        bits = senses.name_bits(stem)
        if len(stem) <= 2 or not bits & senses.KIND:
            continue
        # An Adam is a kind of man too, so a stem that shows nothing must have no other reading.
        is_other = bits & senses.PERSON or senses.name_bits(word) or lexicon().is_word(word, 50)
        if bits & senses.ADJECTIVE or word.endswith(KIND_ENDINGS) or not is_other:
            return stem
    return ""


def is_plainly_plural(word: str) -> bool:
    """Unlike `lens` or `bias`, it is no noun of its own, or a far rarer one than its singular."""
    base = singular(word)
    if base in ("", word) or (not word.endswith("s") and is_a(word, classes.NOUN)) or word.endswith(("ss", "us", "is")):
        return False
    book = lexicon()
    # WordNet has `pylori` as the plural of `pylorus`, but a true plural's singular is in use too.
    if not word.endswith("s") and book.value("articles", word) > 8 * book.value("articles", base) + 8:
        return False
    if is_a(word, classes.NOUN):
        return book.value("senses", base) > 3 * book.value("senses", word) + 3
    return book.is_word(word, 80) or len(word) > 6


@remembered
def lemma_of(word: str, tag: int) -> str:
    """The lemma of a word in lower case that comes with none."""
    head, hyphen, last = word.rpartition("-")
    if hyphen and last:
        return head + hyphen + lemma_of(last, tag)
    if tag in (tags.VERB, tags.AUX):
        if is_a(word, classes.VERB) and commonness(word) > commonness(verb_base(word)):
            return word
        return verb_base(word) or guessed_verb_base(word)
    if tag == tags.NOUN and is_plainly_plural(word):
        return singular(word)
    return word


def _positive(word: str) -> str:
    """The adjective of which this is the comparative or the superlative, or ""."""
    book = lexicon()
    if listed := book.irregular["adj"].get(word):
        return listed[0] if word.endswith(("er", "est", "worse", "worst")) else ""
    stem = re.sub("e(?:r|st)$", "", word)
    # `outer` is no comparative, as the lack of `outest` shows.
    if stem == word or max(book.value("level", stem + ending) for ending in ("er", "est")) > 60:
        return ""
    return _commonest([base for base in (stem, stem + "e") if is_a(base, classes.ADJECTIVE)])


def fresh_lemma(word: str, tag: int) -> str:
    """As `lemma_of`, but where no tagger's lemma speaks against the likeliest reading: `troops` is a plural."""
    if listed := _FUNCTION_LEMMAS.get((word.replace("’", "'"), tag)):
        return listed
    if tag in (tags.ADJ, tags.ADV):
        return _positive(word) or word
    is_plural = word.endswith(("s", "men")) and not word.endswith(("ss", "us", "is"))
    if tag == tags.NOUN and is_plural and is_a(base := singular(word), classes.NOUN):
        return base
    return lemma_of(word, tag)


@remembered
def likely_tag(word: str, hint: int) -> int:
    """The tag of a word that the tagger never saw whole: the hint, if the lexicon allows it."""
    if word in tags.FUNCTION_WORDS:
        return tags.FUNCTION_WORDS[word]
    if not any(map(str.isalpha, word)):
        return tags.NUM if any(map(str.isdecimal, word)) else tags.SYM if word in "$%+<=>±×°" else tags.PUNCT
    if is_name(word):
        return tags.PROPN
    if hint == tags.NOUN and is_a(word, classes.NOUN):
        return hint
    verb, noun = verb_base(word), singular(word)
    possible = {
        tags.NOUN: (is_a(word, classes.NOUN) and not (verb and word.endswith("ing"))) or bool(noun),
        tags.VERB: bool(verb) and not word.endswith("s"),
        tags.ADJ: is_a(word, classes.ADJECTIVE),
        tags.ADV: is_a(word, classes.ADVERB),
    }
    if possible.get(hint) or (hint == tags.VERB and (verb or is_a(word, classes.VERB))):
        return hint
    if allowed := [tag for tag, fits in possible.items() if fits]:
        return allowed[0]
    return tags.VERB if is_a(word, classes.VERB) else hint if hint in (*possible, tags.PROPN) else tags.NOUN
