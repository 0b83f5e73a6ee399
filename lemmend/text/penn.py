"""Universal tags for tables that carry Penn Treebank tags."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, Ints, dictionary, encoded, numbers
from lemmend.text.shard import UPOS

# With OntoNotes' additions, TreeTagger's spellings, and the tags that spaCy gives to white space.
PENN_BY_UPOS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD BES HVS",
    "CCONJ": "CC CONJ",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX PP PP$",
    "PROPN": "NNP NNPS NP NPS",
    "PUNCT": '. , : `` \'\' " "" ( ) -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP SENT',
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD GW XX NIL SP _SP SPACE EOL",
}
UPOS_OF = {tag: upos for upos, tags in PENN_BY_UPOS.items() for tag in tags.split()}
UPOS_OF |= {tag: tag for tag in UPOS} | {"": "X", "_": "X", "NA": "X"}
# Tags that are not UPOS but stand among UPOS tags, and so say nothing about a document's dialect.
NEUTRAL = ("", "_", "NA", "SPACE", "EOL", "CONJ")
PENN_ONLY = sorted(UPOS_OF.keys() - {*UPOS, *NEUTRAL})

CODE = {tag: code for code, tag in enumerate(UPOS)}
BE = "be am is are was were been being 'm 're ’m ’re"
HAVE = "have has had having 've ’ve 'd ’d"
CLITIC_S = "'s ’s"
SUBORDINATORS = "that if because while whilst although though whether unless whereas lest"
# How many adverbs and pronouns may stand between an auxiliary and its verb: "had he not yet seen".
REACH = 4


def tag_columns(rows: pa.Table, documents: int, last: Bools) -> tuple[pa.Array, pa.Array, Bools]:
    """`pos`, `xpos`, and which documents have Penn tags. `last` marks the ends of sentences."""
    tags, strings = encoded(rows["pos"])
    names = strings.to_pylist()
    upos = np.array([CODE[UPOS_OF.get(name, "X")] for name in names], np.int32).take(tags)
    penn = np.zeros(documents, np.bool_)
    kept = np.array([name not in CODE for name in names], np.bool_).take(tags)
    if (is_penn := np.isin(names, PENN_ONLY)).any():
        docs = numbers(rows["doc"])
        penn[docs[is_penn.take(tags)]] = True
        kept |= penn.take(docs)
        _refine(upos, tags, names, *encoded(rows["token"]), last)
    xpos = np.where(kept, tags, -1)
    if rows["xpos"].null_count < rows.num_rows:
        # A second column of tags fills `xpos` wherever the first need not be kept there.
        fine, fine_strings = encoded(rows["xpos"])
        given = np.append(~np.isin(fine_strings.to_pylist(), [*NEUTRAL, *CODE.keys() - {"SYM"}]), False)
        merged, strings = encoded(pa.concat_arrays([strings, fine_strings]))
        xpos = np.append(merged, [-1]).take(np.where(given[fine] & ~kept, fine + len(names), xpos))
    return dictionary(upos, pa.array(UPOS)), dictionary(xpos, strings), penn


def given_tags(pos: pa.Array, xpos: pa.Array, penn: Bools) -> pa.Array:
    """The tags as the input had them; `penn` says for each row whether its document has Penn tags."""
    codes, strings = encoded(xpos)
    own = np.append(np.isin(strings.to_pylist(), NEUTRAL), False).take(codes) | (penn & (codes >= 0))
    return pc.if_else(own, xpos.cast(pa.string()), pos.cast(pa.string()))


def _refine(upos: Ints, tags: Ints, tag_names: list[str], words: Ints, word_list: pa.Array, last: Bools) -> None:
    """Make, in `upos`, the distinctions that UPOS draws and Penn does not."""
    lowered = pc.utf8_lower(word_list)

    def tagged(names: str) -> Callable[[Ints], Bools]:
        wanted = np.isin(tag_names, names.split())
        return lambda rows: wanted[tags[rows]]

    def rows_of(spellings: str, tag_test: Callable[[Ints], Bools]) -> Ints:
        rows = np.flatnonzero(numbers(pc.is_in(lowered, pa.array(spellings.split()))).take(words))
        return rows[tag_test(rows)]

    def followed(rows: Ints, by: str, past: str = "") -> Bools:
        wanted, passed = tagged(by), tagged(past)
        ahead = rows + ~last[rows]
        for _ in range(REACH):
            ahead = ahead + (passed(ahead) & ~last[ahead])
        return wanted(ahead) & (ahead > rows)

    verb, between = tagged(PENN_BY_UPOS["VERB"]), "RB RBR PRP"
    upos[rows_of(f"{BE} {CLITIC_S}", verb)] = CODE["AUX"]
    rows = rows_of(HAVE, verb)
    upos[rows[followed(rows, "VBN VBD", between)]] = CODE["AUX"]
    rows = rows_of("do does did", verb)
    upos[rows[followed(rows, "VB VBP", between)]] = CODE["AUX"]
    upos[rows_of("not n't n’t", tagged("RB"))] = CODE["PART"]
    upos[rows_of(SUBORDINATORS, tagged("IN"))] = CODE["SCONJ"]
    rows = rows_of("to", tagged("TO"))
    upos[rows[followed(rows, "DT NN NNS NNP NNPS PRP PRP$ CD JJ WDT WP")]] = CODE["ADP"]
    rows = rows_of("this that these those", tagged("DT"))
    upos[rows[followed(rows, "VBZ VBP VBD MD IN WDT WP . ,", "RB")]] = CODE["PRON"]
    rows = rows_of("that which", tagged("WDT"))
    upos[rows[~followed(rows, "NN")]] = CODE["PRON"]
    pronouns = " ".join(a + b for a in ("some", "any", "every", "no") for b in ("thing", "one", "body"))
    upos[rows_of(pronouns, tagged("NN"))] = CODE["PRON"]
    upos[rows_of("%", tagged("NN"))] = CODE["SYM"]
