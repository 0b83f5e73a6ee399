"""The Python interface."""

from __future__ import annotations

from os import PathLike

from lemmend.corpus import Corpus


def open(export: str | PathLike[str]) -> Corpus:
    """An export or a release. A corpus's folder under artifacts/ stands for its current export."""
    return Corpus(export)
