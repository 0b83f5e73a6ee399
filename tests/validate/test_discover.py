"""Folders, carrels, and knowing what changed."""

import hashlib
import os
import pickle

import pytest
from forms import database, quoted, zipped
from tables import rows, tsv, write

from lemmend.errors import UsageError
from lemmend.tasks.validate import ReadOptions, discover, read_shard

OPTIONS = ReadOptions()
CARREL = {
    "pos/a.pos": tsv("first words", "a"),
    "pos/b.pos": tsv("other words", "b"),
    "txt/a.txt": "First\r\nwords",
    "bib/a.bib": 'id\tauthor\ttitle\tdate\tpages\tcache\na\tAnn\t"Yes," she said\t\t3\t/home/ann/a.pdf\n',
    "bib/b.bib": 'id\tauthor\ttitle\nb\tBo\t"On ""Tabs""\there"\n',
    "metadata.csv": "Author,date,file,genre\n,1999,a.pdf,essay\n",
    "etc/carrel.db": database(rows("stale copy", "a")),
    "tsv/questions.tsv": "",
}


@pytest.mark.parametrize("packed", [False, True])
def test_a_carrel_gives_text_and_metadata(read, packed):
    found = read({"c.zip": zipped({f"c/{name}": text for name, text in CARREL.items()})} if packed else CARREL)
    a, b = found.shard.documents.drop_columns(["source_sha256", "input_rows", "tagset"]).to_pylist()
    assert a == {
        "doc_id": "a",
        "source_text": "First\r\nwords",
        "author": "Ann",
        "title": '"Yes," she said',
        "date": "1999",
        "metadata": '{"pages": "3", "genre": "essay"}',
    }
    assert (b["source_text"], b["title"], b["date"]) == (None, 'On "Tabs"\there', None)
    assert [label.removeprefix("c.zip/c/") for label in found.skipped] == ["etc/carrel.db", "tsv/questions.tsv"]
    assert found.shard == read(CARREL).shard


def test_a_database_gives_its_own_metadata(read):
    script = "CREATE TABLE bib (id, title, date, words); INSERT INTO bib VALUES ('a', 'Alpha', 1999, NULL)"
    found = read({"etc/carrel.db": database(rows("word", "a"), script=script), "txt/a.txt": "Word"})
    (document,) = found.shard.documents.select(["title", "date", "source_text", "metadata"]).to_pylist()
    assert list(document.values()) == ["Alpha", "1999", "Word", "{}"]


@pytest.mark.parametrize("name", ["pos/a.pos", "txt/a.txt", "bib/a.bib", "metadata.csv"])
def test_each_part_of_a_document_is_in_its_fingerprint_and_no_other(read, name):
    edited = CARREL[name].replace("words", "wards").replace("Ann", "Anne").replace("essay", "tale")
    (a, b), (new_a, new_b) = read(CARREL).sources, read({**CARREL, name: edited}).sources
    assert (a.fingerprint == new_a.fingerprint, b.fingerprint == new_b.fingerprint) == (False, True)
    assert new_a.hashes[name] == hashlib.sha256(edited.encode()).hexdigest()


def test_an_edit_to_one_document_of_a_file_leaves_the_others_unchanged(read):
    before, after = (read({"all.csv": quoted(rows(text, "a") + rows("y", "b"))}).sources for text in ("x", "x x"))
    assert [old.fingerprint == new.fingerprint for old, new in zip(before, after, strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("name", "content", "fault", "ids"),
    [
        ("txt/a.txt", b"one\ntw\xf6", ("a", "txt/a.txt", 2, "encoding"), ["b"]),
        ("bib/a.bib", "id\ttitle\na\tx\ty\n", ("a", "bib/a.bib", 2, "metadata"), ["b"]),
        ("metadata.csv", "file,title\na,x\na,y\n", ("metadata.csv", "metadata.csv", 3, "metadata"), ["a", "b"]),
    ],
)
def test_a_broken_companion_is_named(read, name, content, fault, ids):
    found = read({**CARREL, name: content})
    assert (found.faults, found.ids, sorted(set(found.column("doc_id")))) == ([fault], ids, ids)


def test_other_files_are_named_as_skipped(read):
    others = {
        ".git/x.pos": "",
        "._a.pos": b"\0\5\26\7",
        "counts.csv": "word,count\nthe,3\n",
        "notes.txt": b"caf\xe9",
        "other.db": database([], script="DROP TABLE pos"),
        "paper.pdf": "%PDF",
    }
    ours = {"lemmend.toml": "", "artifacts/c/.lemmend": "", "artifacts/c/b.pos": tsv("x", "b")}
    found = read({"a.pos": tsv("x", "a"), **others, **ours})
    assert (found.ids, found.refused) == (["a"], [])
    assert found.skipped == ["._a.pos", ".git/", "counts.csv", "notes.txt", "other.db", "paper.pdf"]


def test_a_file_that_the_user_names_is_read_or_refused_whatever_its_name(read, tmp_path):
    (tmp_path / "tokens.dat").write_text(tsv("x", "a"))
    (tmp_path / "notes.txt").write_text("Remember the milk.")
    found = read(tmp_path / "tokens.dat", tmp_path / "notes.txt")
    assert (found.ids, found.faults) == (["a"], [("notes", "notes.txt", 1, "header")])
    with pytest.raises(UsageError, match="does not exist"):
        read(tmp_path / "missing")


def test_links_neither_loop_nor_hide_a_lost_table(read, tmp_path):
    folder = write(tmp_path / "in", {"a": "x"})
    (folder / "again").symlink_to(folder)
    (folder / "gone.pos").symlink_to(tmp_path / "nowhere")
    found = read(folder)
    assert (found.ids, found.skipped, found.faults) == (["a"], ["again/"], [("gone", "gone.pos", None, "unreadable")])


def test_neither_an_id_nor_a_member_name_becomes_a_path(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "c.zip").write_bytes(zipped({"../../pos/a.pos": tsv("x", "../../secret"), "txt/b.txt": "b"}))
    (source,) = discover([tmp_path / "c.zip"], OPTIONS, tmp_path / "scratch").sources
    assert (source.doc_id, source.text) == ("../../secret", None)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.zip", "scratch", "secret.txt"]


def test_content_decides_what_changed_and_a_late_change_is_noticed(tmp_path):
    folder = write(tmp_path / "in", {"a": "cat", "b": "dog", "c": "eel"})
    before = discover([folder], OPTIONS, tmp_path / "scratch").sources
    times = (folder / "a.pos").stat()
    write(folder, {"a": "cow"})
    os.utime(folder / "a.pos", ns=(times.st_atime_ns, times.st_mtime_ns))
    after = discover([folder], OPTIONS, tmp_path / "scratch").sources
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True, True]

    (folder / "c.pos").unlink()
    shard, refused = read_shard(pickle.loads(pickle.dumps(before)), OPTIONS)
    assert [(refusal.doc_id, refusal.check) for refusal in refused] == [(name, "changed-while-read") for name in "ac"]
    assert shard.tokens["token"].to_pylist() == ["dog"]


def test_the_cache_mends_damage_and_drops_what_is_no_longer_used(tmp_path):
    folder, scratch = write(tmp_path / "in", {}), tmp_path / "scratch"
    (folder / "a.zip").write_bytes(zipped({"a.csv": quoted(rows("cat", "a"))}))
    first = discover([folder], OPTIONS, scratch)
    for damaged in [path for path in scratch.rglob("*") if path.is_file()]:
        damaged.write_bytes(damaged.read_bytes().replace(b"cat", b"cow").replace(b"\x08", b"\x09"))
        assert discover([folder], OPTIONS, scratch) == first
        assert read_shard(first.sources, OPTIONS)[0].tokens["token"].to_pylist() == ["cat"]
    (folder / "a.zip").unlink()
    discover([folder], OPTIONS, scratch)
    assert not [path for path in scratch.iterdir() if path.is_dir()]
