"""Give each line of a real PDF its zone, from the publisher's XML where that has it, and find its sentences."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from training.matching import match
from training.prose import split_sentences

_CAPTION = re.compile(r"\s*(?:fig(?:ure|\.)?|table|scheme) ?\d+", re.IGNORECASE)
_IMPRINT = re.compile(
    r"received|accepted|published|copyright|©|licen[cs]e|correspond|universit|department|@|doi|key ?words|edited", re.I
)
_NESTED_NUMBER = re.compile(r"\d(?:\.[1-9]\d?){1,3}\.? [A-Z][a-z]{3}")
_NUMBER = r"(?:\d+(?:\.\d+)*\.? ?)?"
# In characters; and the notes under a table, in lines.
_FIRST_PAGES, _LONGEST_ABSTRACT, _LONGEST_NOTE = 9000, 3500, 8


@dataclass
class Line:
    text: str
    zone: str = ""
    # The number of the paragraph, the caption or the reference that it belongs to.
    piece: int = -1


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().replace("ﬁ", "fi").replace("ﬂ", "fl")))


def _pattern(text: str) -> str:
    return r"[\W_]{0,4}".join(map(re.escape, _letters(text)))


def _lines(text: str, gold: dict[str, Any]) -> list[Line]:
    """The title and each heading become a line, though they may span several, or share one with a paragraph."""
    spans, letters = [], _letters(text)
    if title := re.search(_pattern(gold["title"]) + r"[?)]?", text[:4000], re.IGNORECASE):
        spans.append((*title.span(), "title"))
    for heading in {
        *gold["headings"],
        *gold["other_headings"],
        "References",
        "Literature Cited",
        "Supplementary Materials",
    }:
        if len(_letters(bare := re.sub(rf"^{_NUMBER}", "", heading))) > 2:
            found = (
                rf"(?:^ ?|(?<=[.\]*∗])(?=\S))(?=[^a-z]){_NUMBER}(?i:{_pattern(bare)})[)?]*(?:[.:]? *$|\.\s+(?=[A-Z]))"
            )
            places = list(re.finditer(found, text, re.MULTILINE)) if _letters(bare) in letters else []
            # Where a heading has a number, the same words without one are a figure's label.
            for own in [own for own in places if own[0].strip()[0].isdigit()] or places:
                # A table that is printed sideways comes out letter by letter, and its cells may repeat a heading.
                whole = len(own[0].split()) <= len(heading.split()) + 2
                if whole and (heading in gold["headings"] or not own[0].strip().endswith(".")):
                    spans.append((*own.span(), "heading"))
    lines, done = [], 0
    for start, end, zone in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            lines += [*map(Line, text[done:start].split("\n")), Line(" ".join(text[start:end].split()), zone)]
            done = end
    return [line for line in lines + list(map(Line, text[done:].split("\n"))) if line.text.strip()]


def _mark_known(lines: list[Line], gold: dict[str, Any]) -> None:
    pieces = [(unit["zone"].replace("prose", "body"), unit["text"]) for unit in gold["units"]]
    pieces += [("table", unit["text"]) for unit in gold["displays"]]
    theirs, ours = [_letters(text) for _, text in pieces], [_letters(line.text) for line in lines]
    owners = np.append(np.repeat(np.arange(len(pieces)), list(map(len, theirs))), -1)
    found = owners.take(match("".join(ours), "".join(theirs)))
    for line, own in zip(lines, np.split(found, np.cumsum(list(map(len, ours)))), strict=False):
        if not line.zone and len(own) and np.mean(own >= 0) > 0.5:
            line.piece = Counter(own[own >= 0].tolist()).most_common(1)[0][0]
            line.zone = pieces[line.piece][0]
    # The body may have a caption's words too.
    for line in lines:
        label = _CAPTION.match(line.text)
        if label and len(rest := _letters(line.text[label.end() :])[:40]) > 12:
            shown = (at for at in range(len(gold["units"]), len(pieces)) if rest in theirs[at][:60])
            if (piece := next(shown, -1)) >= 0:
                line.zone, line.piece = "table", piece


def _running_heads(lines: list[Line]) -> set[int]:
    """Lines that come again, but for their digits, a page apart and through much of the document."""
    places = defaultdict(list)
    for at, line in enumerate(lines):
        if line.zone not in ("title", "heading") and len(key := re.sub(r"[\d\W]", "", line.text)) > 9:
            places[key].append(at)
    spread = (own for own in places.values() if len(own) >= 3 and (own[-1] - own[0]) * 5 > 2 * len(lines))
    return {at for own in spread if np.median(np.diff(own)) > 35 for at in own}


def _mark_ending(lines: list[Line], gold: dict[str, Any]) -> None:
    """Back matter follows the last section. The XML has only the titles of references, so a list is filled in."""
    sections = {_letters(heading) for heading in gold["headings"]}
    last = max((at for at, line in enumerate(lines) if _letters(line.text) in sections), default=len(lines))
    cited = [at for at, line in enumerate(lines) if line.zone == "references" and at > last] or [0]
    zone = ""
    for at, line in enumerate(lines[last + 1 :], last + 1):
        if line.zone == "heading":
            zone = "references" if re.search(r"(?i)references|cited", line.text) else "back"
        elif line.text.rstrip().endswith("References"):
            line.zone, zone = "unknown", "references"
        elif zone == "references" and line.zone == "table":
            # A table may cite a work in full.
            line.zone = "unknown"
        elif zone and not (line.zone == "table" or _CAPTION.match(line.text)):
            line.zone, line.piece = "unknown" if zone == "references" and at > cited[-1] + 1 else zone, -1


def _mark_gaps(lines: list[Line]) -> None:
    """A run of lines that the XML lacks takes its zone from its place and its looks. Odd prose stays unknown."""
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        if line.zone == "body" and not {"body", "heading"} & {before.zone, after.zone}:
            line.zone, line.piece = "", -1
    first = next((at for at, line in enumerate(lines) if line.zone == "body"), 0)
    columns = np.cumsum([len(line.text) for line in lines])
    for places in [
        list(run) for zone, run in itertools.groupby(range(len(lines)), lambda at: lines[at].zone) if not zone
    ]:
        texts = [lines[at].text for at in places]
        before, after = lines[max(places[0] - 1, 0)], lines[min(places[-1] + 1, len(lines) - 1)]
        wordy = np.median([len(re.findall(r"\b[a-z]{3,}\b", text)) for text in texts]) >= 4
        imprint = columns[places[0]] < _FIRST_PAGES and len(_IMPRINT.findall(" ".join(texts))) > 1
        zone, piece = "table", -1
        if before.piece == after.piece >= 0 and len(places) <= 2 and not _CAPTION.match(texts[0]):
            zone, piece = before.zone, before.piece
        elif places[0] < first or imprint:
            zone = "front"
        elif not wordy and "=" in "".join(texts[:3]) and before.zone == "body" and len(places) < 12:
            zone = "formula"
        elif wordy and before.zone == "table" and len(places) <= _LONGEST_NOTE:
            zone = "table"
        elif wordy or (len(places) <= 3 and not {"table", "caption"} & {before.zone, after.zone}):
            zone = ""
        for at in places:
            lines[at].zone, lines[at].piece = zone, piece


def _mark_captions(lines: list[Line]) -> None:
    """A caption runs from its label through the piece that follows it; a figure's, through all that follow."""
    label, piece = "", -1
    for line in lines:
        if line.zone in ("table", "") and (found := _CAPTION.match(line.text)):
            line.zone, label, piece = "caption", found[0].strip().lower(), line.piece
        elif label and line.zone == "table" and line.piece >= 0 and (piece in (-1, line.piece) or label[0] != "t"):
            line.zone, piece = "caption", line.piece
        else:
            label = ""


def _unmark_supplements(lines: list[Line]) -> None:
    """The XML has the legends of supplementary files now as prose, now as captions and now not at all."""
    within = False
    for line in lines:
        if line.zone == "heading":
            within = bool(re.match(r"(?i)supporting information", line.text))
        elif within:
            line.zone = "unknown"


def _mark_opening(lines: list[Line]) -> None:
    first = next((at for at, line in enumerate(lines) if line.zone == "body"), 0)
    end = next((at for at in range(first, len(lines)) if lines[at].zone == "heading"), first)
    abstract = [line for line in lines[first:end] if line.zone == "body"]
    too_long = sum(len(line.text) for line in abstract) > _LONGEST_ABSTRACT
    for line in abstract:
        line.zone = "abstract" if not too_long or line.piece == lines[first].piece else "body"
    title = next((at for at, line in enumerate(lines) if line.zone == "title"), len(lines))
    part = "byline"
    for line in itertools.takewhile(lambda line: line.zone == "front", lines[title + 1 :]):
        if re.search(r"Univ|Depart|Instit|School|Facult|College|Labora|Hospital|Cent[er]|Division", line.text):
            part = "affiliation"
        elif _IMPRINT.search(line.text) or re.search(r"\b[a-z]{4,} [a-z]{3,}|Abstract|^\S{1,3}\s*$", line.text):
            break
        line.zone = part


def _entries(texts: list[str]) -> list[str]:
    """The lines of a reference list, joined into entries by their numbers or, failing those, by their authors."""
    text = "\n".join(texts)
    numbered = re.split(r"\n(?=\[?\d{1,3}[.\]]\s+[^\W\d])", text)
    named = re.split(r"(?<![,;&\-–])(?<!and)(?<!\b[A-Z])(?<!\b[A-Z]\.)\n(?=[A-Z][\w’-]+,? [A-Z]{1,3}\b[., ])", text)
    return numbered if len(numbered) * 3 > len(named) else named


def units_of(text: str, gold: dict[str, Any]) -> list[dict[str, Any]]:
    """The whole text as units. A sentence that something interrupts is several units, with one `sentence` number.

    Where a unit is `loose`, it is not known where sentences start within its zone.
    """
    lines = _lines(text, gold)
    _mark_known(lines, gold)
    heads = _running_heads(lines)
    others = [line for at, line in enumerate(lines) if at not in heads]
    _mark_ending(others, gold)
    for mark in (_mark_gaps, _mark_captions, _unmark_supplements, _mark_opening):
        mark(others)
    for at in heads:
        lines[at].zone, lines[at].piece = "front", -1
    units: list[dict[str, Any]] = []
    unfinished: dict[int, int] = {}
    for (zone, piece), run in itertools.groupby(lines, lambda line: (line.zone, line.piece)):
        texts = [line.text.strip() for line in run]
        if zone in ("body", "abstract", "caption", "back"):
            texts = split_sentences(re.sub(r"(?<=[a-z)\]]\.)(?=[A-Z][a-z])", " ", " ".join(texts)))
        elif zone == "references":
            texts = _entries(texts)
        elif zone == "byline":
            texts = [" ".join(texts)]
        for at, own in enumerate(texts):
            number = unfinished.pop(piece, len(units)) if at == 0 and zone == "body" else len(units)
            loose = zone not in ("title", "byline", "abstract", "heading", "body", "caption", "references")
            # A heading that lost a ligature, or the like, was not found.
            known = not (_NESTED_NUMBER.match(own) and zone in ("body", "table"))
            units.append({"text": own, "zone": zone if known else "", "sentence": number, "loose": loose})
        if zone == "body" and not re.search(r"[.?!:][\d\W]*$", texts[-1]):
            unfinished[piece] = units[-1]["sentence"]
    return units
