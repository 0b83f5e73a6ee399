"""Arguments that several commands take."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from lemmend.store import DEFAULT_ARTIFACTS

if TYPE_CHECKING:
    from lemmend.flows.job import Job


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
    from lemmend.flows.job import Job

    options = {name: getattr(args, name) for name in ("artifacts", "name", "config", "encoding", "workers", "dask")}
    return Job.of(args.inputs, allow_shrink=getattr(args, "allow_shrink", False), **options)
