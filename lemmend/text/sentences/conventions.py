"""Habits of print that settle a break whatever the model thinks. Each function mends `opens` in place."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, ranges
from lemmend.text.clean.quotes import SPEECH
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_list
from lemmend.text.sentences.outline import SECTION_WORDS, contents_pages, rows_of_dots
from lemmend.text.sentences.reference_lists import in_references
from lemmend.text.tags import LABELS
from lemmend.text.words import ALPHA, DIGITS, ENDS_STOP, HAS_CAPITAL, HAS_LETTER, HAS_STOP

_SHORT_LABELS = ("fig", "figs", "eq", "eqs", "sec", "sect", "ch", "vol", "pp", "tab")
_ITEM_LETTERS, _LONGEST_ITEM = [f"{letter}." for letter in "abcdefghij"], 60


def keep_speech_together(draft: Draft, opens: Bools) -> None:
    """`“Stop!” he said.` is one sentence."""
    quotes = draft.where(draft.words.among("”\"’'"))
    after = quotes[draft.is_among(quotes - 1, "?!,") & draft.space.take(quotes)] + 1
    tagged = draft.is_among(after, SPEECH) | (draft.is_among(after + 1, SPEECH) & draft.has(after, ALPHA))
    uncapitalised = draft.has(after, ALPHA) & ~draft.has(after, HAS_CAPITAL)
    opens[after[np.where(draft.in_documents(after, draft.cased), uncapitalised, tagged)]] = False


def keep_citations_behind(draft: Draft, opens: Bools) -> None:
    """In `as we know. [3] [4] Next`, the citations belong to the sentence before."""
    places = draft.where(draft.words.among("["))
    places = places[
        draft.has(places + 1, DIGITS) & draft.is_among(places + 2, "]") & ~in_references(draft).take(places)
    ]
    for place in places.tolist():
        if (
            opens[place]
            and draft.text(place + 3)[:1] not in ".,;"
            and draft.tag[place + 3] not in (tags.VERB, tags.AUX)
        ):
            opens[place], opens[place + 3] = False, draft.space[place + 2]


def keep_note_marks_behind(draft: Draft, opens: Bools) -> None:
    """In `the end.2 Then` and `the end.[note 2] Then`, the break comes after the mark."""
    stops = draft.where(draft.words.having(ENDS_STOP))
    stops = stops[~draft.space.take(stops) & ~in_references(draft).take(stops)]
    after_word = draft.is_among(stops, ".") & draft.has(stops - 1, ALPHA) & ~draft.is_among(stops - 1, LABELS)
    after_word &= draft.words.listed("level").take(draft.token.take(stops - 1)) <= 50
    # The tokeniser leaves the stop on a word that might be an abbreviation.
    ends_word = after_word | draft.is_among(stops, [f"{word}." for word in tags.FUNCTION_WORDS if len(word) > 1])
    for stop in stops[ends_word & (draft.has(stops + 1, DIGITS) | draft.is_among(stops + 1, "["))].tolist():
        after = stop + 1
        while (close := _end_of_mark(draft, after)) > after:
            after = close
        # `no.2` and `p.4` are no words with a note.
        is_note = after > stop + 1 and (len(draft.text(stop - 1)) > 2 or draft.text(stop + 1) == "[")
        if is_note and draft.space[after - 1] and draft.text(after).isalpha():
            opens[stop + 1 : after], opens[after] = False, True


def _end_of_mark(draft: Draft, place: int) -> int:
    if draft.space[place - 1]:
        return place
    following = draft.spell(np.arange(place, place + 4))
    if following[0] == "[" and "]" in following:
        return place + following.index("]") + 1
    return place + (following[0].isdecimal() and len(following[0]) <= 3)


def keep_labels_inside(draft: Draft, opens: Bools) -> None:
    """In `as eq. 4 in part 2 shows`, the label and its number end nothing. Only a caption may be no more than those."""
    labels = draft.where(draft.words.among(LABELS))
    labels = labels[~opens.take(labels) & draft.has(labels - 1, ALPHA)]
    numbers = labels + 1 + draft.is_among(labels + 1, ".")
    after = numbers[draft.has(numbers, DIGITS)] + 1
    opens[after[draft.is_among(after - 3, _SHORT_LABELS)] - 1] = False
    goes_on = (draft.tag.take(after) == tags.ADP) & ~draft.has(after, HAS_CAPITAL) & ~draft.opens.take(after)
    opens[after[goes_on]] = False


def set_off_lettered_items(draft: Draft, opens: Bools) -> None:
    """`a.`, `b.` and `c.` in a row each start an item. Initials and names of species have commas between them."""
    places = draft.where(draft.words.among(_ITEM_LETTERS))
    places = places[~draft.is_among(places - 1, [*",(&", *tags.FUNCTION_WORDS]) & ~in_references(draft).take(places)]
    places = places[draft.space.take(places - 1) & ~draft.is_among(places - 1, _ITEM_LETTERS)]
    letters = np.array([_ITEM_LETTERS.index(text.lower()) for text in draft.spell(places)], np.intp)
    follows = (np.diff(letters) == 1) & (np.diff(places) < _LONGEST_ITEM) & (np.diff(draft.doc(places)) == 0)
    for run in np.split(np.arange(len(places)), np.flatnonzero(~follows) + 1):
        if len(run) >= 3 and letters[run[0]] <= 1:
            opens[places[run]], opens[places[run] + 1] = True, False


def end_sentences_at_letters(draft: Draft, opens: Bools) -> None:
    """In `as in group b. Discussion`, the letter is no initial: a section's name follows it."""
    places = draft.where(draft.words.among(_ITEM_LETTERS))
    opens[places[~opens.take(places) & draft.is_among(places + 1, SECTION_WORDS)] + 1] = True


def read_rows_of_dots(draft: Draft, opens: Bools) -> None:
    """A line of a contents list ends at the number after its dots. An ellipsis seldom ends anything."""
    starts, ends, counts = rows_of_dots(draft)
    opens[ranges(starts, ends - starts)] = False
    pages = contents_pages(draft)
    opens[pages], opens[pages + 1] = False, True
    after = ends[(counts == 3) & draft.has(ends, ALPHA)]
    is_subject = tags.tag_set(tags.PRON, tags.DET, tags.PROPN).take(draft.tag.take(after))
    opens[after] &= np.where(draft.in_documents(after, draft.cased), draft.has(after, HAS_CAPITAL), is_subject)


def keep_legal_citations_together(draft: Draft, opens: Bools) -> None:
    """In `Roe v. Wade`, `Fed. R. Evid. 702` and `28 U.S.C. § 1331`, no stop ends anything."""
    words, listed = draft.words, word_list("cited_abbreviations")
    closed = words.among([f"{word}." for word in (*listed, *"abcdefghijklmnopqrstuvwxyz")])
    bare = draft.where(words.among(listed))
    bare = bare[draft.is_among(bare + 1, ".")]
    after = bare + 2
    chained = closed.take(draft.token.take(after)) | np.isin(after, bare)
    # `fed` and `art` may end a sentence before a number, but not after another abbreviation.
    no_word = (words.listed("level").take(draft.token.take(bare)) > 50) | closed.take(draft.token.take(bare - 1))
    opens[after[chained | (no_word & draft.has(after, DIGITS))]] = False
    versus = draft.where(words.among(("v.", "vs.")))
    opens[versus[(draft.tag.take(versus - 1) == tags.PROPN) & (draft.tag.take(versus + 1) == tags.PROPN)] + 1] = False
    signs = draft.where(words.among(("§", "§§")))
    dotted = words.having(HAS_LETTER | HAS_STOP).take(draft.token.take(signs - 1 - draft.is_among(signs - 1, ".")))
    opens[signs[dotted | np.isin(signs, after)]] = False


def set_off_last_number(draft: Draft, opens: Bools) -> None:
    """A bare number after a document's last stop, such as its last page's, belongs to no sentence."""
    lasts = draft.extents[:, 1] - 1
    stopped = draft.is_among(lasts - 1, '.?!]”"') & ~draft.is_among(lasts - 2, LABELS) & draft.space[lasts - 1]
    opens[lasts[draft.has(lasts, DIGITS) & stopped]] = True


ALL = (
    keep_speech_together,
    keep_citations_behind,
    keep_note_marks_behind,
    keep_labels_inside,
    keep_legal_citations_together,
    read_rows_of_dots,
    set_off_lettered_items,
    end_sentences_at_letters,
    set_off_last_number,
)
