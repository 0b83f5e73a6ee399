"""From the rows of any reader to the `tokens` table: ordered, checked, numbered and tagged with UPOS."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.checking import cells, layout
from lemmend.tasks.validate.faults import Fault, over_limit, shown
from lemmend.tasks.validate.reading import quotes
from lemmend.tasks.validate.reading.columns import rows_matching, with_columns
from lemmend.text import penn
from lemmend.text.arrays import Bools, Ints, dictionary, encoded, numbers, run_starts
from lemmend.text.shard import TOKENS, WORD

# With what the input records of the layout, for the clean stage.
CHECKED_TOKENS = pa.schema([*TOKENS, ("break_before", pa.int8()), ("written", WORD)])

EMPTY_TOKEN = Fault(
    "empty-token", "the token is empty; pandas blanks words such as null and NA unless it reads with na_filter=False"
)


@dataclass(frozen=True)
class Checked:
    """Arrays of documents have a place for every document, also for those with a fault."""

    tokens: pa.Table
    faults: dict[int, Fault]
    lines: Ints  # of each token
    counts: Ints
    penn: Bools
    guessed: Ints  # how many words of each document were null


def check(rows: pa.Table, ids: list[str], bare: Bools, options: ReadOptions) -> Checked:
    """`rows` has the readers' cells, `line`, and `doc`: a place in `ids`. `bare` documents had quoting off."""
    faults: dict[int, Fault] = {}
    rows = cells.with_upper_case_tags(cells.with_lost_words(quotes.unquote(rows.combine_chunks(), bare)))
    rows = _ordered(_numbered(rows, faults), faults)
    _blame(rows, quotes.escaped_quotes(rows, bare), faults, quotes.BACKSLASHES)
    _check_cells(rows, faults, options)
    counts = np.bincount(numbers(rows["doc"]), minlength=len(ids))
    for doc in np.flatnonzero(counts == 0).tolist():
        faults.setdefault(doc, Fault("empty-file", "the document has no words"))
    if faults:
        rows = rows.filter(~np.isin(numbers(rows["doc"]), list(faults)))
        counts[list(faults)] = 0

    docs, sids = numbers(rows["doc"]), numbers(rows["sid"])
    opens_document = run_starts(docs)
    opens_sentence = opens_document | run_starts(sids)
    pos, xpos, is_penn = penn.tag_columns(rows, len(ids), np.roll(opens_sentence, -1))
    sentences = np.cumsum(opens_sentence, dtype=np.int32)
    columns = {
        "doc_id": dictionary(docs, pa.array(ids, pa.string())),
        "sentence_id": _counted_from_one(sentences, opens_document),
        "token_id": _counted_from_one(np.arange(len(docs), dtype=np.int32), opens_sentence),
        "token": dictionary(*encoded(rows["token"])),
        "lemma": dictionary(*encoded(rows["lemma"])),
        "pos": pos,
        "xpos": xpos,
        "source_row": _counted_from_one(np.arange(len(docs), dtype=np.int32), opens_document),
        "source_sid": sids,
        "source_tid": rows["tid"],
        **layout.layout_columns(rows, opens_document),
    }
    guessed = np.bincount(numbers(rows["doc"].filter(rows["lost"])), minlength=len(ids))
    return Checked(pa.table(columns, schema=CHECKED_TOKENS), faults, numbers(rows["line"]), counts, is_penn, guessed)


def _counted_from_one(count: Ints, restarts: Bools) -> Ints:
    """A running count, begun again at each restart: 4 5 6 7 8, restarting at the 4 and the 7, gives 1 2 3 1 2."""
    starts = np.flatnonzero(restarts)
    return count - np.repeat(count[starts] - 1, np.diff(starts, append=len(count)))


def _blame(rows: pa.Table, wrong: Bools, faults: dict[int, Fault], fault: Fault | Callable[[int], Fault]) -> None:
    """Note, for each document, the fault of its first wrong row."""
    places = np.flatnonzero(wrong)
    if len(places):
        docs, firsts = np.unique(numbers(rows["doc"])[places], return_index=True)
        for doc, row in zip(docs.tolist(), places[firsts].tolist(), strict=True):
            found = fault if isinstance(fault, Fault) else fault(row)
            faults.setdefault(doc, found._replace(line=rows["line"][row].as_py()))


def _numbered(rows: pa.Table, faults: dict[int, Fault]) -> pa.Table:
    """The rows that are words, with `sid` and `tid` as numbers and with their layout."""
    sids, tids = cells.whole_numbers(rows["sid"]), cells.whole_numbers(rows["tid"])
    words, recorded = layout.words_of(rows, sids, tids)

    def no_number(row: int) -> Fault:
        name, role = ("sentence", "sid") if sids[row] < 0 else ("token", "tid")
        value = rows[role][row].as_py()
        return Fault(
            "number", f"the {name} number {shown('' if value is None else value)} is not a whole number from 0"
        )

    _blame(rows, words & ((sids < 0) | (tids < 0)), faults, no_number)
    numbered = with_columns(rows, recorded | {"sid": sids, "tid": tids})
    return numbered if words.all() else numbered.filter(words)


def _ordered(rows: pa.Table, faults: dict[int, Fault]) -> pa.Table:
    """The rows by document, `sid` and `tid`. Most tables come so, and need no sort."""
    docs = numbers(rows["doc"])
    keys = (numbers(rows["sid"]).astype(np.int64) << 32) + numbers(rows["tid"])
    if ((docs[1:] > docs[:-1]) | ((docs[1:] == docs[:-1]) & (keys[1:] > keys[:-1]))).all():
        return rows
    order = np.lexsort((keys, docs))
    rows = rows.take(order)

    def repeated(row: int) -> Fault:
        key = f"sentence {rows['sid'][row]}, token {rows['tid'][row]}"
        reason = f"{key} is also on line {rows['line'][row - 1]}: a row is repeated, or two documents share this id"
        return Fault("duplicate-key", reason)

    _blame(rows, ~(run_starts(docs[order]) | run_starts(keys[order])), faults, repeated)
    return rows


def _check_cells(rows: pa.Table, faults: dict[int, Fault], options: ReadOptions) -> None:
    codes, names = encoded(rows["pos"])
    unknown = ~numbers(pc.is_in(names, pa.array(penn.UPOS_OF.keys())))
    if unknown.any():
        _blame(rows, unknown[codes], faults, lambda row: _unknown_tag(rows["pos"][row].as_py()))
    for role in ("token", "lemma"):
        codes, strings = encoded(rows[role])
        lengths = numbers(pc.utf8_length(strings))
        if (lengths > options.max_token_characters).any():
            too_long = over_limit(f"the {role}", "max_token_characters", options)
            _blame(rows, (lengths > options.max_token_characters)[codes], faults, too_long)
        if role == "token" and not lengths.all():
            # White space may have been trimmed away; anything else was a word.
            blank = rows_matching(rows["pos"], "^(?:_?SP|SPACE)$")
            _blame(rows, (lengths == 0)[codes] & ~blank, faults, EMPTY_TOKEN)


def _unknown_tag(tag: str) -> Fault:
    if tag.strip().upper() in penn.UPOS_OF:
        return Fault("tag-set", f"the tag {shown(tag)} has spaces around it; save the table without padding its cells")
    if any(known.startswith(tag.upper()) for known in penn.UPOS_OF):
        return Fault("tag-set", f"the tag {shown(tag)} is only the start of a tag; the row seems to be cut off")
    return Fault("tag-set", f"the tag {shown(tag)} is neither a UPOS nor a Penn Treebank tag")
