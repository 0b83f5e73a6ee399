"""Print a publisher's bare reference records in the citation styles that journals use."""

from __future__ import annotations

import re
from dataclasses import dataclass

STYLES = ("vancouver", "apa", "ieee", "acs", "harvard", "nature", "acm")

_LABEL = re.compile(r"^\[?\d+[.\]]? ")
_AUTHOR = re.compile(
    r"((?:(?:van|de|von|der) )*[A-ZÀ-Ž][\w’'‐-]*[a-zà-ž]),? ((?:[A-Z]\.?[ -]?){1,3})(?![\w])[,.;]? ?(?:and |& )?"
)
_YEAR = re.compile(r"\(?\b((?:19|20)\d\d)[a-z]?\b\)?[.;,]?")
_JOURNAL = re.compile(r"(?: (?:[A-Z][A-Za-z]*\.?|of|and|&))+,?$")
_DOI = re.compile(r"(?:doi: ?|https?://\S*?)?(10\.\d{4,}/\S+)")


@dataclass
class Citation:
    authors: list[tuple[str, str]]
    title: str
    journal: str
    year: str
    volume: str
    pages: tuple[str, str]
    doi: str


def tidy(record: str) -> str:
    """The record without its number, its PubMed id and the spaces that markup left."""
    text = re.sub(r" (?:PMC)?\d{7,8}\b", "", _LABEL.sub("", record))
    return re.sub(r" ?– ?", "–", re.sub(r"([(\[]) ", r"\1", re.sub(r" ([,.;:)\]])", r"\1", text)))


def parse(record: str) -> Citation | None:
    text, authors = tidy(record), []
    while author := _AUTHOR.match(text):
        authors.append((author[1], re.sub(r"\W", "", author[2])))
        text = text[author.end() :]
    doi, year = _DOI.search(text), _YEAR.search(_DOI.sub("", text))
    if not authors or not year:
        return None
    rest = _DOI.sub("", text).replace(year[0], "", 1).removeprefix("et al.").strip(" .")
    tail = re.search(r"[\d\s,.;:()–e-]*$", rest)
    assert tail
    numbers, rest = re.findall(r"e?\d+", tail[0]), rest[: tail.start()]
    journal = _JOURNAL.search(rest)
    if not journal or len(numbers) < 3 or journal.start() < 20:
        return None
    title = rest[: journal.start()].strip(" .")
    pages = (numbers[-2], numbers[-1])
    return Citation(authors[:6], title, journal[0].strip(" ,."), year[1], numbers[0], pages, doi[1] if doi else "")


def render(cited: Citation, style: str, number: int, with_doi: bool) -> str:
    def dotted(initials: str, gap: str) -> str:
        return gap.join(f"{letter}." for letter in initials)

    def listed(names: list[str], conjunction: str) -> str:
        return names[0] if len(names) == 1 else f"{', '.join(names[:-1])}{conjunction}{names[-1]}"

    title, journal, year, volume = cited.title, cited.journal, cited.year, cited.volume
    pages = ("–" if with_doi else "-").join(cited.pages)
    bare = ", ".join(f"{name} {initials}" for name, initials in cited.authors)
    inverted = [f"{name}, {dotted(initials, ' ')}" for name, initials in cited.authors]
    tight = [f"{name}, {dotted(initials, '')}" for name, initials in cited.authors]
    upright = [f"{dotted(initials, ' ')} {name}" for name, initials in cited.authors]
    text = {
        "vancouver": f"{number}. {bare}. {title}. {journal}. {year};{volume}:{pages}.",
        "apa": f"{listed(inverted, ', & ')} ({year}). {title}. {journal}, {volume}, {pages}.",
        "ieee": f"[{number}] {listed(upright, ', and ')}, “{title},” {journal}, vol. {volume}, pp. {pages}, {year}.",
        "acs": f"{number}. {'; '.join(tight)} {title}. {journal} {year}, {volume}, {pages}.",
        "harvard": f"{bare} ({year}) {title}. {journal} {volume}:{pages}",
        "nature": f"{number}. {listed(inverted, ' & ')} {title}. {journal} {volume}, {pages} ({year}).",
        "acm": f"[{number}] {listed(upright, ' and ')}. {year}. {title}. {journal} {volume} ({year}), {pages}.",
    }[style]
    prefix = "doi: " if style in ("vancouver", "ieee") else "https://doi.org/"
    return f"{text} {prefix}{cited.doi}" if with_doi and cited.doi else text
