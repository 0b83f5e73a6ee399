"""The search language: one term a token, such as `lemma=train ADJ net*`."""

from __future__ import annotations

import re
from typing import NamedTuple

from lemmend.errors import UsageError
from lemmend.text.shard import UPOS

COLUMNS = {"word": "token", "token": "token", "lemma": "lemma", "pos": "pos", "tag": "pos", "xpos": "xpos"}
FIELD = re.compile(rf"({'|'.join(COLUMNS)})[=:](.+)")
AND = re.compile(rf"(?<!\\)&(?=(?:{'|'.join(COLUMNS)})[=:])")
CLITIC = re.compile(r"([^\W\d]+?)(n['’]t|['’](?:s|m|d|ll|re|ve))", re.IGNORECASE)


class Condition(NamedTuple):
    column: str
    pattern: str  # for RE2


Term = list[Condition]


def parse(query: str, case_sensitive: bool = False) -> list[Term]:
    items: list[str] = []
    for item in query.split():
        # The tables keep clitics apart, and users type them joined.
        items += list(parted.groups()) if (parted := CLITIC.fullmatch(item)) else [item]
    if not items:
        raise UsageError("The query is empty")
    return [[_condition(part, case_sensitive) for part in AND.split(item) if part] for item in items]


def _condition(text: str, case_sensitive: bool) -> Condition:
    if named := FIELD.fullmatch(text):
        column, value = COLUMNS[named[1]], named[2]
    else:
        column, value = "pos" if set(text.split("|")) <= set(UPOS) else "token", text
    if column == "pos" and "*" not in value and not set(value.upper().split("|")) <= set(UPOS):
        raise UsageError(f"{value} is no UPOS tag; there are {', '.join(UPOS)}. For a Penn tag, use xpos={value}")
    exact = case_sensitive and column in ("token", "lemma")
    pieces = (_piece(piece, alone=len(value) == 1) for piece in re.findall(r"\\.|.", value))
    return Condition(column, f"(?s{'' if exact else 'i'})^(?:{''.join(pieces)})$")


def _piece(piece: str, alone: bool) -> str:
    if piece == "*":
        return ".*"
    if piece == "|" and not alone:
        return "|"
    return "['’]" if piece in "'’" else f"\\x{{{ord(piece[-1]):x}}}"
