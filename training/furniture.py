"""Train the models that find page furniture, on real PDFs and on documents that pagination.py lays out."""

from __future__ import annotations

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.text.alignment import align
from lemmend.text.arrays import Bools, Floats, offsets
from lemmend.text.draft import Draft
from lemmend.text.sentences.furniture import page_numbers, running_heads
from lemmend.text.sentences.furniture.evidence import Series
from lemmend.text.sentences.numerals import integers
from lemmend.text.shard import TOKENS, UPOS, Shard
from lemmend.text.words import EDGE
from training.batches import OPTIONS, Batch, each
from training.fitting import Examples
from training.pagination import BARE, HEADS, Token, paginated, patterns_in

# The two judges learn on documents that the model of stray numbers has not seen: the PDFs, and one batch in so many.
HELD_OUT = 3
# How often each of those documents is laid out anew.
LAYOUTS = {"pdf": 6, "fold": 2, "fields": 4}
# How often a real PDF counts as it is.
REAL_REPEATS = 12
# The kinds of batch that have no furniture.
UNPAGED = ("fold", "fields")
# In lines: a line that recurs sooner belongs to a table or a list.
SHORTEST_PAGE = 12


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def furniture_lines(lines: list[str], gold: dict[str, Any]) -> Bools:
    """The lines that recur pages apart, the same but for a rising number, and that the article itself lacks."""
    content = _letters(" ".join(part["text"] for part in (*gold["units"], *gold["displays"])))
    alike = defaultdict(list)
    for number, line in enumerate(lines):
        alike[re.sub(r"\d+", "#", "".join(line.split()))].append(number)
    chosen = np.zeros(len(lines) + 2, np.bool_)
    for form, found in alike.items():
        if len(found) >= 3 and len(_letters(form)) >= 3 and np.median(np.diff(found)) >= SHORTEST_PAGE:
            columns = zip(*(map(int, re.findall(r"\d+", lines[number])) for number in found), strict=False)
            rises = [np.diff([float(value) for value in column]) for column in columns]
            steady = all(np.mean((rise >= 0) & (rise <= 4)) > 0.7 for rise in rises)
            counts = any(np.mean(rise > 0) > 0.7 for rise in rises)
            is_caption = re.match(r"(?i)fig|table", form)
            chosen[found] = steady and not is_caption and (counts or _letters(form) not in content)
    # A number on a line of its own beside a head is the page's.
    bare = np.array([line.replace(" ", "").strip("| ").isdecimal() for line in lines] + [False] * 2)
    chosen |= bare & (np.roll(chosen, 1) | np.roll(chosen, -1))
    return chosen


def real_furniture(draft: Draft, batch: Batch) -> Bools:
    """Which tokens of the real PDFs stand on such lines."""
    furniture = np.zeros(len(draft), np.bool_)
    for (start, end), text, gold in zip(draft.extents.tolist(), batch.extracted, batch.gold, strict=True):
        found, lines = align(draft.words.array(draft.token[start:end]), text), text.split("\n")
        # A token that is not found, such as a hyphen, stands on the line of the one before it.
        places = np.maximum.accumulate(found.starts * found.found)
        line = np.searchsorted(offsets(np.array(list(map(len, lines))) + 1), places, "right") - 1
        furniture[start:end] = furniture_lines(lines, gold).take(line)
    return furniture


def _hosts(batch: Batch, rng: random.Random) -> Iterator[tuple[list[Token], list[int]]]:
    """Documents without furniture, and where their real pages ended. Typeset ones are cut or joined to any length."""
    draft = Draft(batch.cleaned, OPTIONS)
    furniture = real_furniture(draft, batch) if batch.kind == "pdf" else np.zeros(len(draft), np.bool_)

    def tokens(start: int, end: int) -> list[Token]:
        places = np.flatnonzero(~furniture[start:end] & (draft.token[start:end] != EDGE)) + start
        return [(word, UPOS[tag], False) for word, tag in zip(draft.spell(places), draft.tag[places], strict=True)]

    if batch.kind == "pdf":
        for start, end in draft.extents.tolist():
            ends = np.unique(offsets(~furniture[start:end])[:-1][furniture[start:end]])
            if len(ends) > 2:
                yield tokens(start, end), ends[np.diff(ends, prepend=0) > 60].tolist()
        return
    start = 0
    while (end := start + rng.choice([1500, 2000, 3000, 4000, 6000, 9000, 25000])) < len(draft):
        yield tokens(start, end), []
        start = end


def _draft(documents: list[list[Token]], rng: random.Random) -> tuple[Draft, Bools]:
    """A draft of the documents, and which of its tokens are furniture. Some count as not English."""
    words, tags, labels = zip(*itertools.chain.from_iterable(documents), strict=True)
    ids = pa.array([f"{number:05}" for number in range(len(documents))])
    ones = pa.array(np.ones(len(words), np.int32))
    columns = dict.fromkeys(TOKENS.names, ones) | {
        "doc_id": ids.take(np.repeat(np.arange(len(ids)), list(map(len, documents)))),
        **dict.fromkeys(("token", "lemma"), pa.array(words).dictionary_encode()),
        **dict.fromkeys(("pos", "xpos"), pa.array(tags).dictionary_encode()),
        "space_after": pa.array(np.ones(len(words), np.bool_)),
    }
    languages = rng.choices(["en", "other"], [6, 1], k=len(ids))
    described = pa.table({"doc_id": ids, "language": languages, "source_text_use": ["none"] * len(ids)})
    draft = Draft(Shard(described, pa.table(columns)), OPTIONS)
    return draft, np.append(labels, False).take(draft.origin)


def _is_held_out(batch: Batch, number: int) -> bool:
    return batch.kind == "pdf" or (batch.kind in LAYOUTS and number % HELD_OUT == 0)


def laid_out(batches: list[Batch], heads: list[list[str]], seed: int = 0) -> Iterator[tuple[Draft, Bools]]:
    rng = random.Random(seed)
    for number, batch in enumerate(each(batches)):
        if _is_held_out(batch, number) and (hosts := list(_hosts(batch, rng))):
            for _ in range(LAYOUTS[batch.kind]):
                yield _draft([paginated(tokens, ends, heads, rng) for tokens, ends in hosts], rng)


def train_stray_numbers(batches: list[Batch]) -> None:
    """Real numbers against as many gaps, drawn at random, where a page might have ended."""
    examples, rng = Examples(page_numbers.STRAY), np.random.default_rng(0)
    for number, batch in enumerate(each(batches)):
        if batch.kind in UNPAGED and not _is_held_out(batch, number):
            draft = Draft(batch.cleaned, OPTIONS)
            real = integers(draft)[0]
            gaps = rng.choice(np.flatnonzero(draft.space & (draft.token != EDGE)), 4 * len(real))
            examples.add(page_numbers.between(draft, real - 1, real + 1), np.zeros_like(real), real > 0, 4)
            examples.add(page_numbers.between(draft, gaps, gaps + 1), np.ones_like(gaps), gaps > 0)
    examples.fit(epochs=1, dropout=0.4)


def unpaged(batches: list[Batch]) -> Iterator[tuple[Draft, Bools]]:
    for batch in each(batches, UNPAGED):
        draft = Draft(batch.cleaned, OPTIONS)
        yield draft, np.zeros(len(draft), np.bool_)


def train_page_numbers(batches: list[Batch]) -> None:
    examples = Examples(page_numbers.MODEL)
    for drafts, repeats in ((laid_out(batches, BARE), 1), (unpaged(batches), 2)):
        for draft, furniture in drafts:
            chosen = page_numbers.candidates(draft)
            usable = ~np.isin(places := chosen.found.starts, list(chosen.mended))
            examples.add(page_numbers.context(chosen), furniture[places], usable, repeats)
    examples.fit(epochs=12, dropout=0.1)


def _shares(found: Series, furniture: Bools) -> Floats:
    """How much of each span is furniture."""
    shares: Floats = (offsets(furniture)[found.ends] - offsets(furniture)[found.starts]) / (found.ends - found.starts)
    return shares


def real_heads(draft: Draft, furniture: Bools) -> Iterator[list[str]]:
    """The real PDFs' heads as patterns, to be set in other documents."""
    found, counters = running_heads.candidates(draft)
    middles = np.unique(found.firsts + found.size // 2)
    for at in middles[_shares(found, furniture)[middles] > 0.8].tolist():
        text = " ".join(draft.spell(np.arange(found.starts[at], found.ends[at]))).lower()
        text = re.sub(rf"(?<!\S)s?{found.pages[at]}(?![\d,.:–-])", "N ", text) if counters[at] else text
        yield re.sub(r"N +(of|/) \d+(?!\S)", r"N \1 T", text).split()


def train_running_heads(batches: list[Batch]) -> None:
    examples, heads = Examples(running_heads.MODEL), patterns_in(HEADS) * 2

    def add(draft: Draft, furniture: Bools, repeats: int) -> None:
        found, counters = running_heads.candidates(draft)
        shares = _shares(found, furniture)
        examples.add(running_heads.context(found, counters), shares > 0.5, abs(shares - 0.5) > 0.15, repeats)

    for batch in each(batches, ["pdf"]):
        draft = Draft(batch.cleaned, OPTIONS)
        furniture = real_furniture(draft, batch)
        add(draft, furniture, REAL_REPEATS)
        heads += real_heads(draft, furniture)
    for draft, furniture in laid_out(batches, heads):
        add(draft, furniture, 1)
    for draft, furniture in unpaged(batches):
        add(draft, furniture, REAL_REPEATS // 2)
    examples.fit(epochs=20, rate=0.12, dropout=0.25)


STEPS = {"stray-number": train_stray_numbers, "running-head": train_running_heads, "page-number": train_page_numbers}
