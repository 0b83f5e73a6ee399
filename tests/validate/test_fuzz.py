"""Every input is read exactly or refused with a reason, and none takes another document with it."""

import csv
import gzip

from forms import bare, database, feather, json_lines, parquet, quoted, tarred, workbook, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import COLUMNS, rows

fuzz = settings(derandomize=True, deadline=None, max_examples=80, database=None)

GOOD = rows('stays " as it is', "good")
TAGS = st.sampled_from(["NOUN", "PUNCT", "NN", ",", "''", "SYM"])
AWKWARD = ['"', '""', ",", ";", "|", "\\", " ", "\xa0", "\u2028", "\ufeff", "\0", "#", "null", "NA", "007", "é", "a"]


def words(*more):
    return st.lists(
        st.sampled_from([*AWKWARD, *more]) | st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=3
    ).map("".join)


@st.composite
def tables(draw, word):
    ids = st.sampled_from(["a", "b c", "../d", "7"])
    keys = draw(st.lists(st.tuples(ids, st.integers(0, 3), st.integers(0, 11)), min_size=1, max_size=12, unique=True))
    return [(*key, draw(word), draw(word), draw(TAGS)) for key in keys]


ESCAPING_FORMS = {
    "t.csv": quoted,
    "semicolon.csv": lambda found: quoted(found, delimiter=";"),
    "all.tsv": lambda found: quoted(found, delimiter="\t", quoting=csv.QUOTE_ALL),
    "t.tsv": lambda found: quoted(found, delimiter="\t"),
    "t.parquet": parquet,
    "t.feather": feather,
    "t.jsonl": json_lines,
    "carrel.db": database,
}
FORMS = ESCAPING_FORMS | {
    "t.pos": bare,
    "t.xlsx": lambda found: workbook([COLUMNS, *((*row[:3], "a", "a", row[5]) for row in found)]),
    "t.pos.gz": lambda found: gzip.compress(bare(found).encode(), mtime=0),
    "t.zip": lambda found: zipped({"pos/t.pos": bare(found)}),
    "t.tar": lambda found: tarred({"pos/t.pos": bare(found)}, "w"),
    "t.conllu": lambda found: "".join(
        f"# newdoc id = {d}\n1\t{w}\t{x}\t{t}\t_\t_\t_\t_\t_\t_\n\n" for d, _, _, w, x, t in found
    ),
}


@fuzz
@given(tables(words("\n", "\r", "\t")), st.sampled_from(sorted(ESCAPING_FORMS)))
def test_any_words_survive_a_form_that_can_hold_them(read, table, name):
    found = read({name: ESCAPING_FORMS[name](table)})
    assert (found.rows, found.refused) == (sorted(table), [])


@fuzz
@given(tables(words()), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_any_words_survive_the_readers_form(read, table, end, one_file):
    # As in real text, a document with quotes has one that stands alone.
    ids = sorted({row[0] for row in table})
    table = table + [(doc_id, 9, 1, '"', '"', "PUNCT") for doc_id in ids]
    parts = [table] if one_file else [[row for row in table if row[0] == doc_id] for doc_id in ids]
    found = read({f"{at}.pos": bare(part, end=end) for at, part in enumerate(parts)})
    assert (found.rows, found.refused) == (sorted(table), [])


@fuzz
@given(tables(words("\n")), st.sampled_from(sorted(FORMS)), st.data())
def test_damage_is_contained_and_explained(read, table, name, data):
    content = FORMS[name](table)
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        removed = data.draw(st.sampled_from([0, 1, 1, 5, len(content)]))
        content[at : at + removed] = data.draw(
            st.sampled_from([b"", b"\t", b"\n", b"\r", b'"']) | st.binary(max_size=3)
        )
    found = read({name: bytes(content), "good.pos": bare(GOOD)})
    assert [row for row in found.rows if row[0] == "good"] == GOOD
    assert len(found.ids) > 1 or found.refused or found.skipped
    assert all(refusal.reason and refusal.file.startswith(name) for refusal in found.refused)
    assert sum(found.shard.documents["input_rows"].to_pylist()) == len(found.rows)


@fuzz
@given(tables(words()), st.data())
def test_a_file_cut_anywhere_gives_whole_rows_or_a_refusal(read, table, data):
    table = [(*row[:5], "NOUN") for row in table]
    content = quoted(table).encode()
    kept = content[: data.draw(st.integers(0, len(content)))]
    found = read({"t.pos": kept})
    assert set(found.rows) <= set(table)
    assert found.refused or len(found.rows) == len(kept.strip().splitlines()) - 1
