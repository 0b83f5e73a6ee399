"""What can be wrong with input, in words for the user."""

from __future__ import annotations

from typing import NamedTuple

from lemmend.settings import ReadOptions
from lemmend.text.emails import mask_addresses
from lemmend.text.shard import Refusal


class Fault(NamedTuple):
    check: str
    reason: str
    line: int | None = None

    def refusal(self, doc_id: str, file: str) -> Refusal:
        return Refusal(doc_id, file, self.line, "validate", self.check, self.reason)


class Unreadable(Exception):
    """Nothing in the file can be trusted."""

    def __init__(self, check: str, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.fault = Fault(check, reason, line)


class NoTable(Unreadable):
    """The file holds something else. That is a fault only where its name or the user promised a token table."""


class UnreadableForNow(Unreadable):
    """The fault may pass with no change to the file, so it is not remembered."""


class BrokenRow(NamedTuple):
    """A line that is no row. It spoils the document that it names and, if it may be theirs, those around it."""

    fault: Fault
    doc_id: str | None = None
    spoils_neighbours: bool = True


CHANGED = Fault("changed-while-read", "the file changed while it was being read; the next run will take it")


def shown(value: object) -> str:
    """A user's value, short and harmless enough for a message."""
    text = mask_addresses(str(value)[:400])
    return repr(text if len(text) <= 40 else text[:40] + "…")


def over_limit(what: str, setting: str, options: ReadOptions, line: int | None = None) -> Fault:
    unit = setting.rpartition("_")[2]
    return Fault("too-large", f"{what} has more than {getattr(options, setting):,} {unit} (the limit {setting})", line)


def unopened(what: str, error: OSError) -> Fault:
    return Fault("unreadable", f"the {what} cannot be opened: {error.strerror}")


def wrong_encoding(encoding: str, line: int | None) -> Unreadable:
    advice = "save it as UTF-8, or give its encoding with --encoding (such as cp1252)"
    return Unreadable("encoding", f"the file is not {encoding.upper()} text; {advice}", line)
