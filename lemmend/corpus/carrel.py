"""A copy of a study carrel in which the Distant Reader's commands see the repairs.

`rdr pos` queries the database. `concordance`, `ngrams` and `collocations` read one text of the whole carrel in etc/.
`sentences`, `search`, `semantics` and `grammars` build an index from the texts, but only if they find none.
"""

from __future__ import annotations

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lemmend.corpus.conversion import converted
from lemmend.corpus.output import file_stems
from lemmend.corpus.reader import Corpus
from lemmend.corpus.restoration import POS
from lemmend.errors import LemmendError, UsageError
from lemmend.text.emails import public_id

# The Reader names its files in etc/ carrel.*; older versions name them reader.*.
STEMS = ("carrel", "reader")
# What is made from the damaged text, and would be used again.
OUTDATED = re.compile(r"etc/(carrel|reader)\.(sents|tok|spacy|vec(\..*)?)|(index|study-carrel|reader)\.zip")
NOTE = "etc/lemmend.md"


def write_carrel(corpus: Corpus, original: Path, out: Path, zones: Sequence[str] = (), force: bool = False) -> int:
    """Gives the number of repaired documents. The carrel's others stay as they are."""
    if not (original / "pos").is_dir() and not _databases(original):
        raise UsageError(f"{original} is no carrel: it has neither pos/ nor etc/carrel.db")
    out = out.resolve()
    for kept in (original.resolve(), Path(str(corpus.path))):
        if out.is_relative_to(kept) or kept.is_relative_to(out):
            raise UsageError(f"{out} overlaps {kept}, which must stay as it is")
    if out.exists() and (not out.is_dir() or any(out.iterdir())) and not (force and (out / NOTE).is_file()):
        raise UsageError(f"{out} exists; name a new folder. --force replaces only a carrel that lemmend wrote")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out.parent) as work:
        copy = Path(work, "new")
        _copy(original, copy)
        try:
            count = _repair(corpus, copy, zones)
        except sqlite3.DatabaseError as error:
            raise LemmendError(f"The database of {original} cannot be updated: {error}") from None
        if not count:
            raise UsageError(f"{original} has none of the export's documents")
        (copy / NOTE).write_text(f"lemmend repaired the tokens and texts of {count:,} documents of this carrel.\n")
        if out.exists():
            out.rename(Path(work, "old"))
        copy.rename(out)
    return count


def _databases(carrel: Path) -> list[Path]:
    return [path for stem in STEMS if (path := carrel / "etc" / f"{stem}.db").is_file()]


def _copy(original: Path, copy: Path) -> None:
    """Contents alone: a link would lead our writes into the original, and its modes may forbid them."""

    def outdated(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if OUTDATED.fullmatch(Path(folder, name).relative_to(original).as_posix())]

    shutil.copytree(original, copy, ignore=outdated, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
    for folder in (copy, *copy.rglob("*/")):
        folder.chmod(folder.stat().st_mode | 0o700)
    for name in ("etc", "txt"):
        (copy / name).mkdir(exist_ok=True)


def _repair(corpus: Corpus, carrel: Path, zones: Sequence[str]) -> int:
    path, *older = _databases(carrel) or [carrel / "etc" / "carrel.db"]
    tables = {table.stem: table for table in carrel.glob("pos/*.pos")}
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE IF NOT EXISTS pos (id TEXT, sid INT, tid INT, token TEXT, lemma TEXT, pos TEXT);
            DROP TABLE IF EXISTS fulltext;
            DROP TABLE IF EXISTS indx;
            CREATE TEMP TABLE repaired (id TEXT PRIMARY KEY);
        """)
        # An id from the database becomes a file's name only if it is harmless as one.
        stored = file_stems(str(name) for (name,) in database.execute("SELECT DISTINCT id FROM pos"))
        texts = {text.stem for text in carrel.glob("txt/*.txt")}
        names = tables.keys() or {name for name, stem in stored.items() if name == stem or name in texts}
        exported = set(corpus.arrow("documents", ["doc_id"])["doc_id"].to_pylist())
        own = {doc_id: name for name in names for doc_id in (name, public_id(name)) if doc_id in exported}

        # Emptied first, since a document may have nothing in the chosen zones.
        database.executemany("INSERT OR IGNORE INTO repaired VALUES (?)", ((name,) for name in own.values()))
        database.execute("DELETE FROM pos WHERE id IN repaired")
        for name in own.values():
            (carrel / "txt" / f"{name}.txt").write_bytes(b"")
            if tables:
                tables[name].write_bytes(POS.header)
        for doc_id, data in converted(corpus, "pos", zones):
            if name := own.get(doc_id, ""):
                rows = [[name, *line.split("\t")[1:]] for line in str(data, "utf-8").split("\n")[:-1]]
                database.executemany("INSERT INTO pos (id, sid, tid, token, lemma, pos) VALUES (?,?,?,?,?,?)", rows)
                if tables:
                    tables[name].write_bytes(POS.header + "".join("\t".join(row) + "\n" for row in rows).encode())
        database.commit()
        database.execute("VACUUM")
    for doc_id, data in converted(corpus, "txt", zones):
        if doc_id in own:
            (carrel / "txt" / f"{own[doc_id]}.txt").write_bytes(data)
    _write_whole_text(carrel, path.with_suffix(".txt"), set(own.values()))
    for other in older:
        shutil.copyfile(path, other)
        shutil.copyfile(path.with_suffix(".txt"), other.with_suffix(".txt"))
    return len(own)


def _write_whole_text(carrel: Path, path: Path, repaired: set[str]) -> None:
    """In lower case and on one line, as the Reader's searches expect. It also deletes `- `, which repairs keep."""
    with path.open("w", encoding="utf-8") as out:
        for file in sorted(carrel.glob("txt/*.txt")):
            text = " ".join(file.read_text(encoding="utf-8", errors="replace").lower().split())
            out.write((text if file.stem in repaired else text.replace("- ", "")) + " ")
