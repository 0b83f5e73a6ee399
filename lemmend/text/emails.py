"""What an e-mail address looks like, for everything that must mask one.

An address is found from its @ outwards: first the domain, which most look-alikes lack (`hits@10`, `icon@2x.png`),
then the mailbox. Extraction and tokenisers put spaces into addresses, but a space may as well be real, so a part
beyond a space needs more evidence than one that is attached.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

from lemmend.text.lexicon import lexicon, word_list
from lemmend.text.tags import FUNCTION_WORDS

MASK = "[email]"
AT = re.compile(r"@|＠|&#0*64;|&#x40;|&commat;|%40|[\[({] ?at ?[\])}]", re.IGNORECASE)
# In characters before the @. It bounds the search, and has room for a group of twenty names.
LONGEST_MAILBOX = 320
# SCOWL's grade of the words that everyone knows; rarer ones are often names too.
_EVERYDAY = 35


_COUNTRIES, _FILE_ENDINGS = word_list("country_domains"), word_list("file_endings")
_GENERIC = frozenset(("com", "org", "edu", "gov", "net", "mil", "int", "info", "biz"))
_SECOND_LEVEL = frozenset(("ac", "co", "edu", "gov", "gouv"))

_LABEL = r"(?:\w[\w-]{0,62}|\{[\w,;| .-]{1,80}\})"
_DOMAIN = re.compile(rf" ?({_LABEL})((?: ?\. ?{_LABEL}){{1,8}})")
_NEXT_LABEL = re.compile(rf"( ?\. ?)({_LABEL})")
_FORMULA = re.compile(r"(?:[a-z]{1,4}\d){2,}", re.IGNORECASE)

_NAME = r"[\w.+%-]+(?:['’][\w.+%-]+)?"
_OPENING, _CLOSING = r"[{\[(<〈⟨‹«]", r"[}\])>〉⟩›»]"
_PARTING = r"(?: ?[,;|/&·•] ?(?:and )?| and | or )"
_GROUP = re.compile(
    rf"(?:[\w.-]+[._-] ?)?(?:\{{[^{{}}@]+\}}|{_OPENING} ?{_NAME}(?:(?:{_PARTING}| \. ){_NAME})*[ ,]*{_CLOSING}"
    rf"|(?<![\w.+%-]){_NAME}(?:{_PARTING}{_NAME})* ?\}})(?: ?[._-][\w.-]+)? ?$"
)
# In any brackets, names with only spaces between them are a group if the bracket touches the @.
_TOUCHING_GROUP = re.compile(rf"{_OPENING}[\w.+%,;|/'’ -]+{_CLOSING}$")
_SINGLE = re.compile(rf"(?<![\w.+%-])({_NAME})( ?)$")
_CUE = r"(?:\b(?:e-?mails?|mail(?:to)?|contact|(?:write|correspondence) to)(?: address(?:es)?)? ?:? ?)"
_ANNOUNCED = re.compile(rf"(?:{_CUE}|[:;,(<\[] ?|^)$", re.IGNORECASE)
_FIRST_PARTS = re.compile(rf"(?:{_CUE}|[<(] ?|^)((?:[\w+%-]+ ?[._] ?)+)$", re.IGNORECASE)
_OTHER_NAMES = re.compile(rf"(?i:{_CUE})((?:[a-z][a-z\d._-]* ?[,;|/] ?)+)$")


def _is_everyday(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS or lexicon().value("level", word.lower()) <= _EVERYDAY


def _domain_end(text: str, start: int, mailbox: str) -> tuple[int, bool]:
    """Where the domain that follows an @ ends, or 0; and whether its ending leaves no doubt, as `.org` or `.ac.uk`."""
    found = _DOMAIN.match(text, start)
    if not found:
        return 0, False
    host = before = found[1].lower()
    # `hits@10`, `icon@2x` and `Fe3O4@SiO2` have no name on either side.
    named = bool(re.search(r"[^\W\d]{2}", host)) and not _FORMULA.fullmatch(mailbox)
    end, sure, broken = 0, False, False
    for part in _NEXT_LABEL.finditer(text, found.start(2), found.end(2)):
        dot, label = part[1], part[2].lower()
        # What a hyphen or an underscore adds to the last label is no part of it.
        ending = re.split(r"[^a-z]", label)[0] if label.isascii() else label
        last = part.start(2) + len(ending)
        closes = not text[last : last + 2].strip()[:1].isalnum()
        broken |= dot != "." and not end
        generic = ending in _GENERIC and not (end and dot != "." and _is_everyday(ending) and not closes)
        if generic or (label in _COUNTRIES and before in _SECOND_LEVEL and before != host):
            end, sure = last, True
        elif ending in _COUNTRIES and (dot == "." or (ending == label and (closes or label not in FUNCTION_WORDS))):
            # After a stop and a space, two letters may start a sentence: `Au@ZnO. Co was added`.
            if end or (named and (dot == "." or re.search(r"[^\W\d]{4}", f"{mailbox} {host}"))):
                end = last
        elif dot != "." and end:
            break
        elif named and not sure and not broken and label.isalpha() and len(label) > 2:
            end = end if label in _FILE_ENDINGS or label in FUNCTION_WORDS else last
        before = label
    return end, sure


def _mailbox_start(before: str, sure: bool, loose: bool) -> int | None:
    """Where the mailbox starts in the text before an @. `loose` says that a space follows the @."""
    if re.search(rf"{_CLOSING} ?(?:[._-][\w.-]+ ?)?$", before):
        groups = [found.start() for form in (_GROUP, _TOUCHING_GROUP) if (found := form.search(before))]
        # `(2020) @nytimes.com` is a handle.
        if groups and (loose or not before.endswith(" ") or re.search(r"[,;|/}]", before[min(groups) :])):
            return min(groups)
    single = _SINGLE.search(before)
    if not single or not any(map(str.isalnum, single[1])):
        return None
    lead = before[: single.start()]
    if single[2]:
        # After a space, `@name.part` is mostly a handle or a decorator, and the word before it no mailbox.
        led = _ANNOUNCED.search(lead) or (loose and lead.lower().endswith((" to ", " at ")))
        announced = led and single[1].lower() not in FUNCTION_WORDS
        compound = re.search(r"\w[._]\w|[^\W\d]\d", single[1])
        if not (sure or loose or compound or re.search(f"{_CUE}$", lead, re.IGNORECASE)):
            return None
        if single[1].endswith(".") or (_is_everyday(single[1]) and not announced):
            return None
    earlier = _FIRST_PARTS.search(lead) or _OTHER_NAMES.search(lead)
    return earlier.start(1) if earlier else single.start()


def addresses(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each address, in order and apart. A group, as `{anna, bert}@example.org`, is one."""
    done = 0
    for at in AT.finditer(text):
        if at.start() < done:
            continue
        first = max(done, at.start() - LONGEST_MAILBOX)
        # The mark shows that the text does not start here.
        before = "…" * (first > 0) + text[first : at.start()]
        mailbox = before.rstrip().rpartition(" ")[2]
        end, sure = _domain_end(text, at.end(), mailbox)
        is_handle = mailbox.startswith("@") and len(mailbox) > 1
        is_repository = mailbox == "git" and text[end : end + 2].lstrip()[:1] == ":"
        if end and not is_handle and not is_repository:
            start = _mailbox_start(before, sure, loose=text[at.end()] == " " or at[0][-1] in ")]}")
            if start is not None:
                yield start + at.start() - len(before), end
                done = end


def mask_addresses(text: str) -> str:
    parts, done = [], 0
    for start, end in addresses(text):
        parts += [text[done:start], MASK]
        done = end
    return "".join([*parts, text[done:]])


def public_id(doc_id: str) -> str:
    """The id to publish: the document's own or, if that holds an address, `email-` and a digest of the whole id.

    The digest is the same in every run, and keeps documents apart. It is personalised, so that it matches no list
    of hashed addresses.
    """
    if not any(addresses(doc_id)):
        return doc_id
    digest = hashlib.blake2b(doc_id.encode(errors="surrogatepass"), digest_size=8, person=b"lemmend doc_id")
    return f"email-{digest.hexdigest()}"
