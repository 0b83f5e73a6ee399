"""The search language: one term a token, such as `lemma=train []{0,2} ADJ net*`."""

from __future__ import annotations

import re
from typing import NamedTuple

from lemmend.errors import UsageError
from lemmend.text.shard import UPOS

COLUMNS = {"word": "token", "token": "token", "lemma": "lemma", "pos": "pos", "tag": "pos", "xpos": "xpos"}
MOST_REPEATS = 20

_NAMES, _TAGS = "|".join(COLUMNS), "|".join(UPOS)
FIELD = re.compile(rf"({_NAMES})(!=|=|:)(.*)")
AND = re.compile(rf"(?<!\\)&(?=(?:{_NAMES})(?:!=|=|:)|(?:{_TAGS})\b)")
CLITIC = re.compile(r"([^\W\d]+?)(n['’]t|['’](?:s|m|d|ll|re|ve))", re.IGNORECASE)
REPEATED = re.compile(r"(.*[^\\])\{(\d+)(?:,(\d+))?\}")
HYPHEN = r"[-‐‑–]"

# What people write who know another tool's language. Taken as a word, each would quietly match nothing.
FOREIGN = {
    r"[\[\]]": "Brackets stand only in [], for any token; write lemma=run&pos=VERB without them",
    r"[{}]": "A repeat follows its term, as in ADJ{2} or []{0,3}",
    r'["“”]|^\'.+\'$': "Words need no quotation marks",
    rf"^(?:{_TAGS})[*+?]$": "Repeat a term with numbers, as in ADJ{0,3}",
    r"\.[*+]|\w\?|[()]|^\^": "There are no regular expressions; * stands for any characters, and | parts alternatives",
    r"^!\w": "To leave something out, write word!=the or pos!=NOUN",
    r"^</?\w+/?>$": "There are no structure tags; a match always stays within a sentence",
    r"^\||\|\||\|$": "Each side of | needs a word, with no space between",
    r"^[=~]|&$|^&\w+$": "A condition is written as lemma=run, and two as lemma=run&pos=VERB",
    rf"\|(?:{_NAMES})!?=": "Alternatives share one field, as in lemma=run|walk",
}


class Condition(NamedTuple):
    column: str
    pattern: str  # for RE2
    wanted: bool  # False for !=


class Term(NamedTuple):
    """From `least` to `most` tokens, each of which meets all the conditions."""

    conditions: list[Condition]
    least: int
    most: int


def parse(query: str, case_sensitive: bool = False, hyphenated: bool = False) -> list[Term]:
    """With `hyphenated`, a word or lemma also matches as a part of a hyphenated one."""
    if re.search(rf"\b(?:{_NAMES})\s+!?=", query):
        raise UsageError("Write a condition without spaces, as in lemma=run")
    items: list[str] = []
    for item in query.split():
        # The tables keep clitics apart, and users type them joined.
        items += list(parted.groups()) if (parted := CLITIC.fullmatch(item)) else [item]
    terms = [_term(item, case_sensitive, hyphenated) for item in items]
    if not any(term.least for term in terms):
        raise UsageError("The query needs a term that is not optional" if terms else "The query is empty")
    return terms


def _term(item: str, case_sensitive: bool, hyphenated: bool) -> Term:
    least = most = 1
    if repeated := REPEATED.fullmatch(item):
        item, least, most = repeated[1], int(repeated[2]), int(repeated[3] or repeated[2])
        if not max(least, 1) <= most <= MOST_REPEATS:
            raise UsageError(f"{repeated[0]}: a repeat is {{least,most}}, with most from 1 to {MOST_REPEATS}")
    parts = [] if item in ("[]", "*") else AND.split(item)
    return Term([_condition(part, case_sensitive, hyphenated) for part in parts], least, most)


def _condition(text: str, case_sensitive: bool, hyphenated: bool) -> Condition:
    if named := FIELD.fullmatch(text):
        column, wanted, value = COLUMNS[named[1]], named[2] != "!=", named[3]
    elif other := re.match(r"([A-Za-z_]+)[!~]?=.", text):
        raise UsageError(f"{text}: {other[1]} is no field; there are word, lemma, pos and xpos, and \\= is the sign")
    else:
        column, wanted, value = "pos" if set(text.split("|")) & set(UPOS) else "token", True, text
    _refuse_foreign(text, value, column)
    pattern = "".join(_piece(piece, alone=len(value) == 1) for piece in re.findall(r"\\.|.", value))
    if column in ("pos", "xpos"):
        return Condition(column, f"(?si)^(?:{pattern})$", wanted)
    before, after = (f"(?:.*{HYPHEN})?", f"(?:{HYPHEN}.*)?") if hyphenated else ("", "")
    return Condition(column, f"(?s{'' if case_sensitive else 'i'})^{before}(?:{pattern}){after}$", wanted)


def _refuse_foreign(text: str, value: str, column: str) -> None:
    if not value:
        raise UsageError(f"{text or '&'} lacks its value; write a condition without spaces, as in lemma=run&pos=VERB")
    if re.search(r"(?<!\\)\\[A-Za-z]", value):
        raise UsageError(f"{text}: there are no regular expressions; \\ only makes the next mark stand for itself")
    # A mark that stands alone, or among alternatives, is itself; so is the mask of addresses.
    bare = re.sub(r"(?:^|(?<=\|))(?:[^\w|\\]|\[email\])(?=\||$)|\\.", "_", value)
    for pattern, advice in FOREIGN.items():
        if value != "|" and re.search(pattern, bare):
            raise UsageError(f"{text} is not understood. {advice}. To find a mark itself, put \\ before it")
    if column == "pos":
        for tag in value.upper().split("|"):
            if not re.search(rf"\b{re.escape(tag).replace(re.escape('*'), '[A-Z]*')}\b", _TAGS):
                advice = "For a Penn tag use xpos=, and for a word in capitals word="
                raise UsageError(f"{tag} is no UPOS tag; there are {', '.join(UPOS)}. {advice}")


def _piece(piece: str, alone: bool) -> str:
    if piece == "*":
        return ".*"
    if piece == "|" and not alone:
        return "|"
    return "['’]" if piece in "'’" else f"\\x{{{ord(piece[-1]):x}}}"
