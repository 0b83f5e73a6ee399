"""Arguments that several commands take."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from lemmend.store import DEFAULT_ARTIFACTS

if TYPE_CHECKING:
    from lemmend.tasks.run.job import Job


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


def job_of(args: argparse.Namespace) -> Job:
    from lemmend.tasks.run.job import Job

    names = ("artifacts", "name", "config", "encoding", "workers", "dask", "allow_shrink", "until", "redo_from")
    return Job.of(args.inputs, **{name: getattr(args, name) for name in names if name in args})
