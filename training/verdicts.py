"""Judge each edit against a document's right text.

The input's rows are found in the right text by their letters and digits, which repairs seldom change. An edit is right
if the text at its row is spelt as its `after`, or has that lemma, tag or sentence start. Where the right text has
nothing to say, the edit is not judged.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmend.text.arrays import codes_in
from lemmend.text.shard import BREAK, Shard

Row = dict[str, Any]

_TYPOGRAPHY = str.maketrans("‘’“”‐‑⁃–—−", "''\"\"------")
_LETTER = re.compile(r"[^\W_]")
# So many letters in a row are the same passage, and not chance.
_ANCHOR = 20
# An unmatched row is still placed if matched ones stand this few rows apart around it.
_WIDEST_GAP = 25
_LONGEST_ROW = 200
# So many letters on each side of a join are compared.
_SEAM = 14


@functools.cache
def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


@functools.cache
def _letters(text: str) -> str:
    return "".join(letter.lower()[0] for letter in _LETTER.findall(_plain(text)))


@functools.cache
def _spelling(tokens: str) -> re.Pattern[str]:
    """Tokens as a text has them: a space between two words, and perhaps none beside a mark."""
    spaced = re.sub(r"(?<=[^\W_]) (?=[^\W_])", "\0", _plain(tokens))
    pattern = r"\s*".join(re.escape(part) for part in spaced.split(" ")).replace("\0", r"\s+")
    return re.compile(pattern, re.IGNORECASE)


def _places(tokens: list[str], letters: str) -> dict[int, tuple[int, int]]:
    """Where each token that can be found starts and ends. A page may have its passages in any order."""
    passages = defaultdict(list)
    for place in range(len(letters) - _ANCHOR + 1):
        passages[letters[place : place + _ANCHOR]].append(place)
    text, places, at, cursor, in_passage = "".join(tokens), {}, 0, 0, True
    for number, token in enumerate(tokens):
        if token:
            if hits := passages.get(text[at : at + _ANCHOR]):
                cursor, in_passage = min(hits, key=lambda hit: abs(hit - cursor)), True
            if in_passage := in_passage and letters.startswith(token, cursor):
                places[number] = cursor, cursor + len(token)
                cursor += len(token)
            at += len(token)
    return places


class RightText:
    """One line of gold.jsonl. Places count its letters and digits."""

    def __init__(self, gold: Row, tokens: list[str]) -> None:
        units, self.has_sentences = gold["units"], gold["unit"] == "sentence"
        if gold.get("title") and not self.has_sentences:
            units = [{"text": gold["title"]}, *units]
        self.text = "\n".join(_plain(unit["text"]) for unit in units)
        self.points = [letter.start() for letter in _LETTER.finditer(self.text)]
        self.letters = _letters(self.text)
        self.scored = [scored for unit in units for scored in self._scored(unit)]
        self.starts = set(np.cumsum([0, *(len(_letters(unit["text"])) for unit in units)]).tolist())
        self.words: dict[tuple[int, str], tuple[list[str], str]] = {}
        place = 0
        for unit in units:
            for form, lemmas, tag in unit.get("words", ()):
                place = max(self.letters.find(_letters(form), place, place + 2 * _WIDEST_GAP), place)
                self.words[place, _letters(form)] = lemmas, tag
                place += len(_letters(form)) * self.letters.startswith(_letters(form), place)

        self.tokens = list(map(_letters, tokens))
        self.places = _places(self.tokens, self.letters)
        self.found = list(self.places)

    @staticmethod
    def _scored(unit: Row) -> Iterator[bool]:
        """A publisher's markup spells a reference otherwise than the page does, so those are not judged."""
        words = _plain(unit["text"]).split()
        marks = "" if "scored" in unit and unit["zone"] == "references" else unit.get("scored", "1" * len(words))
        for number, word in enumerate(words):
            yield from [marks[number : number + 1] == "1"] * len(_letters(word))

    def _span(self, row: int) -> tuple[int, int] | None:
        """The places of a row, or of the gap in which it must stand."""
        at = bisect.bisect_left(self.found, row - 1)
        if row - 1 in self.places:
            start, end = self.places[row - 1]
        elif 0 < at < len(self.found) and self.found[at] - self.found[at - 1] <= _WIDEST_GAP:
            start, end = self.places[self.found[at - 1]][1], self.places[self.found[at]][0]
        else:
            return None
        return (start, end) if 0 <= end - start <= _LONGEST_ROW and all(self.scored[start : end + 1]) else None

    def _place(self, span: tuple[int, int], text: str) -> int:
        letters = _letters(text)
        return self.letters.find(letters, span[0], max(span[1] - 1, span[0]) + len(letters))

    def judge(self, edit: Row) -> bool | None:
        """For a row of `edits` or `suggestions`, with the `token` whose lemma or tag it changes if that is known."""
        if edit["field"] == "order":
            return self._rejoins(edit)
        if (span := self._span(edit["source_row"])) is None or span[0] >= len(self.letters):
            return None
        if edit["field"] == "token":
            return self._token(span, edit["before"], edit["after"])
        is_matched = self.letters[slice(*span)] == self.tokens[edit["source_row"] - 1]
        if edit["field"] == "sentence":
            opens = self._opens(span, edit["source_row"])
            return opens == (edit["after"] == BREAK) if self.has_sentences and is_matched else None
        token = edit.get("token") or self.tokens[edit["source_row"] - 1]
        if not (word := self.words.get((self._place(span, token), _letters(token)))) or not _letters(token):
            return None
        if edit["field"] == "pos":
            return bool(edit["after"] == word[1])
        return edit["after"].lower() in word[0] if word[0] else None

    def joins(self, first: str, second: str) -> bool:
        """Whether the right text goes on from the end of one text with the start of the other."""
        seam = _letters(first)[-_SEAM:] + _letters(second)[:_SEAM]
        return len(seam) == 2 * _SEAM and seam in self.letters

    def _rejoins(self, edit: Row) -> bool | None:
        """Only a move that was made says where its halves end."""
        if not edit.get("replaced"):
            return None
        cut, row = edit["replaced"][0]["source_row"], edit["source_row"]
        return self.joins("".join(self.tokens[max(cut - _SEAM, 0) : cut]), "".join(self.tokens[row - 1 : row + _SEAM]))

    def _opens(self, span: tuple[int, int], row: int) -> bool:
        """Whether a sentence starts in this row. One that opens with a mark, such as `(`, starts at the mark's row."""
        start, end = span
        if start not in self.starts or not start:
            return any(place in self.starts for place in range(start + 1, end))
        opening = self.text[self.points[start - 1] : self.points[start]].rpartition("\n")[2].strip()
        marks = next((number for number, letters in enumerate(self.tokens[row - 1 : row + 9]) if letters), 0)
        return 0 < marks <= len(opening) if marks else not opening or bool(self.tokens[row - 2])

    def _token(self, span: tuple[int, int], before: str, after: str) -> bool | None:
        if not after:
            return self._place(span, before) < 0 if _letters(before) else None
        if not _letters(after) or before == after:
            return None
        place = self._place(span, after)
        if place < 0:
            return False if _letters(before) and self._place(span, before) >= 0 else None
        points = self.points[place : place + len(_letters(after))]
        if before.lower() == after.lower():
            return [self.text[point] for point in points] == _LETTER.findall(_plain(after))
        marks = len(_plain(after)) - len(points)
        return bool(_spelling(after).search(self.text, max(points[0] - 2 * marks, 0), points[-1] + 1 + 2 * marks))


def right_texts(given: Shard, gold: list[Row]) -> dict[str, RightText]:
    """By document. `gold` is in the order of the shard's documents."""
    ids = given.documents["doc_id"]
    bounds = np.searchsorted(codes_in(given.tokens["doc_id"], ids), np.arange(len(ids) + 1)).tolist()
    return {
        doc_id: RightText(right, given.tokens["token"][start:end].to_pylist())
        for doc_id, right, (start, end) in zip(ids.to_pylist(), gold, itertools.pairwise(bounds), strict=True)
    }
