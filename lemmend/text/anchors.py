"""Find a row of a document again after its rows have moved, by the text around it.

An anchor has a hash of each of six windows: the row's token with the 3, 8 and 30 before it, and with as many after.
A row scores a point for each window that it shares with the anchor. The anchor also notes the best score of any other
row at the time that it was made, since a row that does no better than that may be such a twin.
"""

from __future__ import annotations

import itertools
import re
import unicodedata
from functools import cached_property

import numpy as np
import pyarrow as pa

from lemmend.text.arrays import Ints, encoded, offsets
from lemmend.text.lexicon import word_hash
from lemmend.text.shard import BREAK

REACHES = (3, 8, 30)
# Three tokens on both sides, or eight on one.
LEAST_SCORE = 2

_DIGITS = 5
# The letter keeps a spreadsheet from taking it for a number. Then the hashes, the twin's score, the rows after it.
ANCHOR = re.compile(rf"k([0-9a-f]{{{2 * len(REACHES) * _DIGITS}}})(\d)-(\d{{1,9}})")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _letters(text: str) -> str:
    return re.sub(rf"[\s{BREAK}-]", "", unicodedata.normalize("NFKC", text)).lower()


class Rows:
    """A document's input tokens, with addresses masked. Rows count from 1, and 0 is none."""

    def __init__(self, tokens: pa.Array | pa.ChunkedArray) -> None:
        self.tokens = tokens
        codes, distinct = encoded(tokens)
        self._own = np.array([word_hash(token.lower()) for token in distinct.to_pylist()], np.uint64).take(codes)

    def _windows_at(self, places: Ints) -> Ints:
        """The hashes, by side, reach and place."""
        far = REACHES[-1]
        padded, windows = np.pad(self._own, far), np.zeros((2, len(REACHES), len(places)), np.int64)
        for side, direction in enumerate((-1, 1)):
            running = self._own.take(places) * _MIXER
            for step in range(1, far + 1):
                running = (running ^ (running >> np.uint64(29)) ^ padded.take(places + far + direction * step)) * _MIXER
                if step in REACHES:
                    windows[side, REACHES.index(step)] = running >> np.uint64(64 - 4 * _DIGITS)
        return windows

    @cached_property
    def _windows(self) -> Ints:
        return self._windows_at(np.arange(len(self.tokens)))

    def anchors(self, rows: Ints) -> list[str]:
        count, twins = len(self.tokens), np.zeros(len(rows), np.intp)
        # Only a row with the same token can be a twin.
        alike = np.flatnonzero(np.isin(self._own, self._own.take(rows - 1)))
        windows, asked = self._windows_at(alike), np.searchsorted(alike, rows - 1)
        # A key for all the windows of a side up to each depth.
        keys = np.zeros((2, len(REACHES) + 1, len(alike)), np.uint64)
        for depth in range(len(REACHES)):
            keys[:, depth + 1] = (keys[:, depth] ^ windows[:, depth].astype(np.uint64)) * _MIXER
        for left, right in itertools.product(range(len(REACHES) + 1), repeat=2):
            if left + right >= LEAST_SCORE:
                both = keys[0, left] * _MIXER + keys[1, right]
                ordered = np.sort(both)
                shared = np.searchsorted(ordered, both[asked], "right") - np.searchsorted(ordered, both[asked]) > 1
                twins = np.maximum(twins, shared * (left + right))
        hashes = windows.reshape(-1, len(alike))[:, asked].T.tolist()
        return [
            f"k{''.join(f'{value:0{_DIGITS}x}' for value in values)}{twin}-{count - row}"
            for values, twin, row in zip(hashes, twins.tolist(), rows.tolist(), strict=True)
        ]

    def by_anchor(self, anchor: str, old_row: int) -> int:
        found = ANCHOR.fullmatch(anchor)
        if not found:
            return 0
        wanted = np.array([int(value, 16) for value in re.findall("." * _DIGITS, found[1])]).reshape(2, -1, 1)
        rows = np.flatnonzero((self._windows[:, 0] == wanted[:, 0]).any(axis=0)) + 1
        left, right = np.cumprod(self._windows[:, :, rows - 1] == wanted, axis=1).sum(axis=1)
        scores = left + right
        fitting = scores > max(int(found[2]), LEAST_SCORE - 1)
        # Among twins, a row is still known if nothing before it has changed, or nothing after it.
        unmoved = (rows == old_row) & (left == len(REACHES))
        unmoved |= (rows == len(self.tokens) - int(found[3])) & (right == len(REACHES))
        for chosen in (fitting, unmoved):
            if len(best := rows[chosen & (scores == scores[chosen].max(initial=0))]) == 1:
                return int(best[0])
        return 0

    @cached_property
    def _spelt(self) -> tuple[str, Ints]:
        letters = list(map(_letters, self.tokens.to_pylist()))
        return "".join(letters), offsets(np.array(list(map(len, letters)), np.intp))

    def by_words(self, words: str, old_row: int) -> int:
        """The old row if these words start there, or else the one row at which they do."""
        (text, starts), wanted = self._spelt, _letters(words)
        found = np.array([match.start() for match in re.finditer(f"(?={re.escape(wanted)})", text)], np.intp)
        found = found[np.isin(found, starts) & np.isin(found + len(wanted), starts)]
        if 0 < old_row < len(starts) and starts[old_row - 1] in found:
            return old_row
        return int(np.searchsorted(starts, found[0], "right")) if len(found) == 1 else 0
