"""The copy of a carrel, as the Distant Reader's commands read it."""

import sqlite3
from contextlib import closing

import pytest
from exports import bare_export
from forms import bare, database
from tables import rows

from lemmend import open as open_export
from lemmend.corpus.carrel import write_carrel
from lemmend.errors import UsageError

DAMAGED = rows("we/PRON use/VERB the/DET pre - trained/train/VERB data/datum/NOUN .", "a")
LEFT_OUT = rows("an/DET other/ADJ text", "b")
INDEXED = "CREATE TABLE fulltext (id, fulltext); CREATE TABLE wrd (id, keyword); INSERT INTO wrd VALUES ('a', 'data')"
CARREL = {
    "pos/a.pos": bare(DAMAGED).encode(),
    "pos/b.pos": bare(LEFT_OUT).encode(),
    "txt/a.txt": b"we use the pre -\ntrained data .",
    "txt/b.txt": b"An oth-\ner text",
    "cache/a.pdf": b"%PDF",
    "etc/carrel.db": database(DAMAGED + LEFT_OUT, script=INDEXED),
    "etc/carrel.txt": b"we use the pre trained data . an other text",
    "etc/carrel.sents": b"old",
    "index.zip": b"old",
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return open_export(bare_export(tmp_path_factory.mktemp("export"), DAMAGED))


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return [value for (value,) in connection.execute(sql)]


def test_tables_texts_and_database_have_the_repairs_and_old_indexes_go(corpus, tmp_path):
    original, out = written(tmp_path / "original", CARREL), tmp_path / "repaired"
    assert write_carrel(corpus, original, out) == 1
    assert files_of(original) == CARREL

    copy, path = files_of(out), out / "etc/carrel.db"
    assert query(path, "SELECT lemma FROM pos WHERE pos LIKE 'NOUN%' ORDER BY id") == ["data", "text"]
    assert query(path, "SELECT name FROM sqlite_master ORDER BY name") == ["pos", "wrd"]
    assert copy["etc/carrel.txt"] == b"we use the pre-trained data. an other text "
    assert copy["txt/a.txt"] == b"We use the pre-trained data.\n"
    assert b"a\t1\t4\tpre-trained\t" in copy["pos/a.pos"]
    assert {name for name in CARREL if copy.get(name) == CARREL[name]} == {"pos/b.pos", "txt/b.txt", "cache/a.pdf"}
    assert CARREL.keys() - copy.keys() == {"etc/carrel.sents", "index.zip"}


def test_an_older_carrel_keeps_its_names_and_links_do_not_reach_the_original(corpus, tmp_path):
    store = written(tmp_path / "store", {"reader.db": CARREL["etc/carrel.db"]})
    (tmp_path / "original").mkdir()
    (tmp_path / "original/etc").symlink_to(store)
    write_carrel(corpus, tmp_path / "original", tmp_path / "out")
    assert files_of(store) == {"reader.db": CARREL["etc/carrel.db"]}
    assert "pre-trained" in query(tmp_path / "out/etc/reader.db", "SELECT token FROM pos")
    assert "pre-trained" in (tmp_path / "out/etc/reader.txt").read_text()


def test_nothing_of_the_users_is_replaced(corpus, tmp_path):
    original, other = written(tmp_path / "original", CARREL), written(tmp_path / "other", {"pos/b.pos": b"mine"})
    for source, out, message in [
        (original, original, "overlaps"),
        (original, other, "exists"),
        (other, tmp_path / "out", "none of the export's documents"),
        (original / "txt", tmp_path / "out", "no carrel"),
    ]:
        with pytest.raises(UsageError, match=message):
            write_carrel(corpus, source, out, force=True)
    assert (files_of(other), sorted(path.name for path in tmp_path.iterdir())) == (
        {"pos/b.pos": b"mine"},
        ["original", "other"],
    )
    assert [write_carrel(corpus, original, tmp_path / "out", force=force) for force in (False, True)] == [1, 1]
