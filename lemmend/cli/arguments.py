"""Arguments that several commands take."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from lemmend.store import DEFAULT_ARTIFACTS


def add_export_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("export", metavar="EXPORT", help="an export, a release or a corpus's folder: a path or a URL")


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--artifacts", type=Path, default=DEFAULT_ARTIFACTS, metavar="DIR", help="where runs write (default: artifacts)"
    )
    parser.add_argument("--name", metavar="CORPUS", help="the corpus's folder there; a run names it after its input")


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings (default: lemmend.toml, if there is one)")
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of the input's text (default: utf-8)")
    parser.add_argument("--workers", type=int, metavar="N", help="worker processes (default: one a core, up to 8)")
    parser.add_argument("--dask", metavar="ADDRESS", help="run the shards on this Dask scheduler's workers")
    parser.add_argument("--publish", metavar="URL", help="upload each export there, as in s3://bucket/corpus")


def job_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Job.of` but the inputs, as plain values."""
    names = ["artifacts", "name", "config", "encoding", "workers", "dask", "publish"]
    given = {name: getattr(args, name, None) for name in (*names, "allow_shrink", "until", "redo_from")}
    return {
        name: str(value) if isinstance(value, Path) else value for name, value in given.items() if value is not None
    }
