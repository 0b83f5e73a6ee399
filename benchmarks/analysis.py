"""Time count, keyness and collocates on an export, which is first repeated up to the wanted size."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measure import measure
from lemmend.corpus.reader import Corpus
from lemmend.store.parquet import read_table, write_table
from lemmend.text.arrays import encoded

COMMANDS = (
    ("count",),
    ("count", "--keep-stop-words", "--by", "half"),
    ("count", "--ngrams", "2"),
    ("count", "--ngrams", "3"),
    ("count", "ADJ lemma=model", "--by", "half"),
    ("keyness", "--where", "half=first"),
    ("collocates", "lemma=model"),
    ("collocates", "the"),
    ("search", "the", "--sort", "right"),
)
# The share of each copy's distinct words that get a new ending, so that the vocabulary grows with the corpus.
RENAMED = 0.15


def enlarge(corpus: Corpus, folder: Path, tokens: int) -> None:
    """Only the tables that the commands read."""
    names = ("documents", "sentences", "tokens")
    originals = [
        {name: read_table(corpus.files(name)[at]) for name in names} for at in range(len(corpus.files("tokens")))
    ]
    files: dict[str, object] = {}
    while tokens > 0:
        number = len(files) // len(names)
        for name, table in originals[number % len(originals)].items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            file = f"{name}/part-{number:05}.parquet"
            files[file] = write_table(_copy(table, number), folder / file, {})
        tokens -= len(table)
    (folder / "manifest.json").write_text(json.dumps(corpus.manifest | {"files": files}))


def _copy(table: pa.Table, number: int) -> pa.Table:
    columns = {name: table[name] for name in table.column_names if not name.startswith("source_")}
    for name in columns.keys() & {"doc_id", "token", "lemma"}:
        codes, strings = encoded(table[name])
        if name == "doc_id":
            strings = pc.binary_join_element_wise(f"{number:05}", strings, "-")
        else:
            rare = np.bincount(codes, minlength=len(strings)) < 5
            renamed = rare & (np.random.default_rng(number).random(len(strings)) < RENAMED)
            strings = pc.if_else(renamed, pc.binary_join_element_wise(strings, str(number), "x"), strings)
        columns[name] = pa.DictionaryArray.from_arrays(codes, strings)
    if "metadata" in columns:
        columns["metadata"] = pa.repeat(json.dumps({"half": "first" if number % 4 < 2 else "second"}), len(table))
    return pa.table(columns)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.analysis", description=__doc__)
    parser.add_argument("export", help="an export of real text")
    parser.add_argument("--tokens", type=int, default=20_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        enlarge(Corpus(args.export), Path(folder), args.tokens)
        for command, *options in COMMANDS:
            cost = measure(sys.executable, "-m", "lemmend", command, folder, *options)
            name = " ".join((command, *options))
            print(f"{name:<38}{cost.wall:7.2f} s {cost.cpu:7.1f} CPU s {cost.peak_bytes / 1e9:5.2f} GB", flush=True)


if __name__ == "__main__":
    main()
