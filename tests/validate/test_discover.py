"""Folders, carrels, and knowing what changed."""

import hashlib
import os
import pickle
from pathlib import Path

import pytest
from forms import database, quoted, zipped
from tables import rows, tsv, write

from lemmend.errors import UsageError
from lemmend.tasks.validate import ReadOptions, discover, read_shard
from lemmend.tasks.validate.finding import scratch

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


def test_todays_carrel_has_index_csv_blanks_from_pandas_and_originals_that_are_no_input(read):
    today = {
        "pos/a.pos": tsv("first words", "a"),
        "bib/a.bib": "id\tauthor\ttitle\tdate\na\tnan\t2019.0\t2019.0\n",
        "index.csv": "file,genre\na.csv,essay\n",
        "index.tsv": "toolbox\tcarrel\t2024-01-02\t10:30\tann\tin\n",
        "cache/a.csv": quoted(rows("another table", "x")),
        "cache/b.zip": b"damaged",
    }
    found = read(today)
    (document,) = found.shard.documents.select(["doc_id", "author", "title", "date", "metadata"]).to_pylist()
    assert list(document.values()) == ["a", None, "2019.0", "2019", '{"genre": "essay"}']
    assert (found.refused, found.skipped) == ([], ["cache/a.csv", "cache/b.zip", "index.tsv"])


@pytest.mark.parametrize("above", ["", "sep=;\n", 'Our "ponds\nExported;2024\n\n'])
def test_a_catalogue_is_found_under_titles_and_whatever_way_accents_are_stored(read, above):
    index = above + 'title;File\n"Tea; cake";cafe\u0301.pdf\n;\n'
    found = read({"pos/1.pos": tsv("x", "caf\xe9"), "txt/cafe\u0301.txt": "X", "index.csv": index})
    assert found.shard.documents.select(["title", "source_text"]).to_pylist() == [
        {"title": "Tea; cake", "source_text": "X"}
    ]


def test_an_undecodable_source_text_costs_only_itself(read):
    found = read({**CARREL, "txt/a.txt": b"one\ntw\xf6", "txt/b.txt": "Other words".encode("utf-16")})
    assert (found.refused, found.shard.documents["source_text"].to_pylist()) == ([], [None, "Other words"])
    assert "line 2: the file is not UTF-8" in found.shard.documents["metadata"][0].as_py()


@pytest.mark.parametrize(("kept", "faults"), [(90, [("a", "pos/a.pos", 91, "cut-off")]), (88, []), (395, [])])
def test_the_source_text_shows_a_table_that_was_cut_between_two_rows(read, kept, faults):
    words = " ".join(f"pond {number} froze ." for number in range(100))
    table = "".join(tsv(words, "a").splitlines(keepends=True)[: kept + 1])
    found = read({"pos/a.pos": table, "txt/a.txt": words.replace(" .", ".").title(), "pos/b.pos": tsv("x", "b")})
    assert (found.faults, found.ids) == (faults, ["b"] if faults else ["a", "b"])


def test_an_id_that_is_an_address_is_replaced_and_keeps_its_source_text(read):
    ids = ["ann@example.org", "bo@example.org"]
    found = read({"pos/all.pos": "".join(tsv("x", i) for i in ids), **{f"txt/{i}.txt": i[:2] for i in ids}})
    assert [doc_id[:6] for doc_id in set(found.column("doc_id"))] == ["email-"] * 2
    assert found.ids == sorted(found.ids)
    assert sorted(found.shard.documents["source_text"].to_pylist()) == ["an", "bo"]


def test_a_folder_or_file_that_may_not_be_read_is_refused_by_name(read, monkeypatch):
    # The superuser may read anything, so modes cannot be used here.
    def forbidding(function):
        def guarded(path, *more, **settings):
            if str(path).endswith(("private", "secret.pos")) and "wb" not in (*more, *settings.values()):
                raise PermissionError(13, "Permission denied", str(path))
            return function(path, *more, **settings)

        return guarded

    monkeypatch.setattr(os, "scandir", forbidding(os.scandir))
    monkeypatch.setattr(Path, "open", forbidding(Path.open))
    found = read({"a.pos": tsv("x", "a"), "in/private/b.pos": tsv("x", "b"), "secret.pos": tsv("x", "c")})
    assert found.ids == ["a"]
    assert [(refusal.file, refusal.reason) for refusal in found.refused] == [
        ("in/private", "the folder cannot be opened: Permission denied"),
        ("secret.pos", "the file cannot be opened: Permission denied"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no change time")
def test_only_files_that_are_fresh_or_changed_are_read_again(tmp_path, monkeypatch):
    folder, hashed = write(tmp_path / "in", {"a": "cat", "b": "dog"}), []
    opened = Path.open
    monkeypatch.setattr(Path, "open", lambda path, *a, **k: hashed.append(path.name) or opened(path, *a, **k))

    def run():
        hashed.clear()
        sources = discover([folder], OPTIONS, tmp_path / "scratch").sources
        return [name for name in hashed if name.endswith(".pos")], read_shard(sources, OPTIONS)[0].tokens["token"]

    monkeypatch.setattr(scratch, "SETTLED_NS", 10**15)
    assert run()[0] == run()[0] == ["a.pos", "b.pos"]
    monkeypatch.setattr(scratch, "SETTLED_NS", 0)
    assert (run()[0], run()[0]) == (["a.pos", "b.pos"], [])
    before = (folder / "a.pos").stat()
    while (folder / "a.pos").stat().st_ctime_ns == before.st_ctime_ns:
        write(folder, {"a": "cow"})
        os.utime(folder / "a.pos", ns=(before.st_atime_ns, before.st_mtime_ns))
    names, tokens = run()
    assert (names, tokens.to_pylist()) == (["a.pos"], ["cow", "dog"])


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
        ("index.csv", "Notes\nfile,title\na,x,y\n", ("index.csv", "index.csv", 3, "metadata"), ["a", "b"]),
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
