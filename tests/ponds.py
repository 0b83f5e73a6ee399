"""A small corpus, and the command line run on it, for the tests of reports and releases."""

from __future__ import annotations

import contextlib
import io
import json
from pathlib import Path
from typing import Any, NamedTuple

import pytest
import tables

from lemmend.cli import main

DOCUMENTS = {
    "frogs": "The/DET frogs/frog/NOUN left/leave/VERB the/DET shallow/ADJ pond in/ADP March/March/PROPN . "
    "| They/-PRON-/PRON prefer/VERB well/ADV - shaded/shade/VERB water . "
    "| The/DET water level ( WL ) fell/fall/VERB again/ADV .",
    "herons": "A/DET heron stood/stand/VERB in/ADP the/DET shallow/ADJ pond . "
    "| It/PRON waited/wait/VERB until/ADP dusk .",
    "newts": "Newts/newt/NOUN hide/VERB under/ADP flat/ADJ stones/stone/NOUN . "
    "| Write/VERB to/ADP keeper@example.org/X about/ADP them/PRON .",
}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def write(folder: Path, **changes: str | None) -> Path:
    """The corpus as token tables, with some documents replaced, added or (None) left out."""
    return tables.write(folder, {name: text for name, text in (DOCUMENTS | changes).items() if text})


def lemmend(*arguments: object) -> Outcome:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = main([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def release(artifacts: Path, version: str, *options: object) -> Path:
    """As on a machine with no Prefect server, which is also quicker."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PREFECT_API_URL", raising=False)
        outcome = lemmend("release", version, "--artifacts", artifacts, "--json", *options)
    assert outcome.status == 0, outcome.err
    return Path(outcome.json["export"])
