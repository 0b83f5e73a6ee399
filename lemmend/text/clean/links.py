"""URLs and DOIs, which the tokeniser and the line ends take apart."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.clean.gaps import is_parted
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.rules import rule
from lemmend.text.words import HAS_MARK, Words

_START = re.compile(
    r"(?:(doi|url)(:))?(?=https?:|ftp:|www\.|(?:dx\.)?doi\.org|org/10\.|10\.\d{4,5}(?:/|$))", re.IGNORECASE
)
_UNFINISHED = re.compile(
    r"(?:https?|ftp):?/{0,2}(?:www|dx|(?:dx\.)?doi|(?:www\.)?[\w-]+)?\.?|www\.?(?:[\w-]+\.?)?"
    r"|(?:.*doi\.org/)(?:10\.?)?|(?:.*/)?10\.\d{4,5}(?:/[a-z.]*)?|.*[_=-]",
    re.IGNORECASE,
)
_DOI = re.compile(r"(?:^|/)10\.\d{4,5}/")
_PATH_LIKE = re.compile(r"[\w~%]+(?:[/_=][\w.%~?#&=/-]*|\.(?:html?|php|pdf|aspx?|org|com|edu|gov)\b.*)", re.IGNORECASE)
_DOI_TAIL = re.compile(r"\d{4,}(?:\.\w+)*|0\d+(?:\.\w+)*|[a-z]+\.?\d{3}[\w.]*")
_MOST_TOKENS = 60


def is_link(word: str) -> bool:
    return bool(_START.match(word))


def links(words: Words) -> Bools:
    """Which strings start like a link."""
    return words.matching(
        _START.match, words.containing(r"(?i)^(doi|url|http|ftp|www|dx|org|10\.)", words.having(HAS_MARK))
    )


def _continuation(draft: Draft, link: str, place: int) -> int:
    """How many tokens from this place on still belong to the link."""
    token, after = draft.text(place), draft.text(place + 1)
    if not token or (is_link(token) and ("://" in token or not _UNFINISHED.fullmatch(link))):
        return 0
    goes_on = after[:1].isalnum()
    if token == "+" and "=" not in link:
        return 0
    if token in ("/", "-", "_", "=", "#", "&", "?", ":", "+", "%"):
        tight = not draft.space[place - 1] or (token in "/-" and not draft.settled[place - 1])
        if token in "?:" and tight:
            return 2 * bool((goes_on and ("=" in after or not draft.space[place])) or after.startswith("//"))
        spaced = draft.settled[place] and draft.space[place] and not _UNFINISHED.fullmatch(link + token)
        return tight * (2 if goes_on and not spaced else token == "/")
    if token == ")":
        return int(link.count("(") > link.count(")"))
    if token == ".":
        has_more = _DOI.search(link) and _DOI_TAIL.fullmatch(after)
        return 2 * bool(
            goes_on and not is_link(after) and (_UNFINISHED.fullmatch(link) or has_more or _PATH_LIKE.fullmatch(after))
        )
    if token.startswith("/"):
        return 1
    if not token[0].isalnum() or (token.lower() in tags.FUNCTION_WORDS and after not in (".", "/", "-")):
        return 0
    if link[-1] in "/._=-":
        return int(
            bool(_UNFINISHED.fullmatch(link) or _PATH_LIKE.fullmatch(token) or (after == "/" and link[-1] == "/"))
        )
    return 0


@rule("link", any_language=True)
def link(draft: Draft) -> Iterator[Rewrite]:
    """A URL or a DOI is one token: `10.1109 / icst . 2012` is `10.1109/icst.2012`."""
    words, reached = draft.words, 0
    schemes = words.among(("http", "https", "www"))
    for start in draft.where(links(words) | schemes).tolist():
        if start < reached:
            continue
        first, end = draft.text(start), start + 1
        label = _START.match(first)
        text = first[label.end() :] if label else first
        # Without its slash, `10.1234` is a number; without its stop or colon, a scheme is a word.
        if (text[0] == "1" and "/" not in text + draft.text(end)[:1]) or (
            not label and draft.text(end)[:1] not in ".:"
        ):
            continue
        while end - start < _MOST_TOKENS and (count := _continuation(draft, text, end)):
            # A link may go on in the next line, but not after a space in its own.
            if any(is_parted(draft, at - 1, at + 1) and not draft.layout[at] for at in range(end, end + count)):
                break
            text += "".join(map(draft.text, range(end, end + count)))
            end += count
        body = text.rstrip(".,;")
        if body != first and len(body) > 7:
            pieces = [piece(part, space=False) for part in (label.groups() if label else ()) if part]
            pieces += [
                Piece(body, body.lower(), tags.X, False),
                *(piece(mark, space=False) for mark in text[len(body) :]),
            ]
            yield start, end, pieces
            reached = end
