"""CoNLL-U: ten cells a word, a blank line after each sentence, and `# newdoc` before each document."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.validate.faults import BrokenRow
from lemmend.tasks.validate.reading.columns import rows_of
from lemmend.tasks.validate.reading.lines import Lines, Reading, wrong_width
from lemmend.text.arrays import dictionary

WIDTH = 10
PLACES = {"tid": 0, "token": 1, "lemma": 2, "pos": 3, "xpos": 4, "misc": 9}
START = re.compile(r"\s*(?:#[^\r\n]*[\r\n]+)*1(?:-\d+)?\t(?:[^\t\r\n]*\t){5}(?:\d+|_)(?:\t[^\t\r\n]*){3}(?:[\r\n]|$)")
NO_SPACE = "SpaceAfter=No"
CUT_OFF = "[\t|](?:" + "|".join(NO_SPACE[:length] for length in range(len(NO_SPACE))) + ")$"


def read(batches: Iterator[Lines], head: str, stem: str) -> Reading:
    """Running counts of the marks give each line its document and sentence; a word opens one where the count rose.

        line    #newdoc  1 The  2 end  (blank)  1 Next
        breaks  1        1      1      2        2
        sid     0        1      1      1        2

    The document, sentence and paragraph that a batch leaves open are carried to the next.
    """
    # A file with neither SpaceAfter nor the text says nothing about spacing.
    spaced = "SpaceAfter=" in head or "# text" in head
    doc_id, documents, sid, in_sentence, opens_paragraph = stem, 0, 0, False, False
    for lines in batches:
        words = ~lines.matching(r"^\x{feff}?(?:#|\s*$)")
        opens_document = lines.matching(r"^\x{feff}?#\s*newdoc\b")
        ids = [doc_id]
        for _, text in lines.each(opens_document):
            documents += 1
            ids.append(text.partition("=")[2].strip() or f"{stem}-{documents}")
        docs = opens_document.astype(np.int32).cumsum()

        # Only a blank line or a new document ends a sentence; a comment does not.
        breaks = np.cumsum(opens_document | lines.matching(r"^\s*$"))
        opens = np.zeros(len(words), np.bool_)
        opens[words] = np.diff(breaks[words], prepend=0 if in_sentence else -1) > 0
        sentences = np.cumsum(opens)
        sids = sentences - np.append(-sid, sentences[opens_document])[docs]
        in_sentence = bool(breaks[words][-1] == breaks[-1]) if words.any() else in_sentence and not breaks[-1]
        doc_id, sid = ids[-1], int(sids[-1])

        # `# newpar` belongs to the next word.
        paragraphs = np.cumsum(lines.matching(r"^#\s*newpar\b")) + opens_paragraph
        new_paragraph = lines.matching(r"[\t|]NewPar=Yes")
        new_paragraph[words] |= np.diff(paragraphs[words], prepend=0) > 0
        opens_paragraph = bool(paragraphs[-1] > paragraphs[words].max(initial=0))

        whole = words & lines.matching(rf"^(?:[^\t]*\t){{{WIDTH - 1}}}[^\t]*$") & ~lines.matching(CUT_OFF)
        for doc, (line, text) in zip(docs[words & ~whole], lines.each(words & ~whole), strict=True):
            yield BrokenRow(wrong_width(text.count("\t") + 1, WIDTH, line, text), ids[doc], spoils_neighbours=False)
        if whole.any():
            lines = lines.where(whole)
            cells = {role: cell.cast(pa.string()) for role, cell in lines.cells(PLACES, WIDTH, "\t", False).items()}
            # An underscore stands for "not given".
            cells["lemma"] = pc.if_else(pc.equal(cells["lemma"], "_"), cells["token"], cells["lemma"])
            cells["pos"] = pc.if_else(pc.equal(cells["pos"], "_"), cells["xpos"], cells["pos"])
            misc = pc.if_else(
                pc.match_substring(cells["misc"], NO_SPACE), NO_SPACE, "SpaceAfter=Yes" if spaced else "_"
            )
            cells["misc"] = pc.binary_join_element_wise(misc, pc.if_else(new_paragraph[whole], "|NewPar=Yes", ""), "")
            cells["id"] = dictionary(docs[whole], pa.array(ids)).cast(pa.string())
            yield rows_of({**cells, "sid": pa.array(sids[whole])}, lines.numbers)
