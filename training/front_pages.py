"""Make up the first page of an article or a report, from real titles, names and affiliations."""

from __future__ import annotations

import calendar
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.prose import Block, is_well_spaced, read_articles, split_sentences

MONTHS = calendar.month_name[1:]
KINDS = (
    "Research Article", "Original Article", "Article", "Review", "Original Research", "Research Open Access",
    "Original Paper", "Case Report", "Short Communication", "Research Paper", "Review Article", "Open Access", "Open",
    "Letter", "Full Paper", "Regular Article", "Brief Report", "Editorial", "Working Paper", "Technical Report",
    "Article Open", "Methodology Open Access", "Communication", "Perspective", "Research", "Original Research Article",
)  # fmt: skip
LICENCES = (
    "This is an open access article under the CC BY license.",
    "This article is distributed under the terms of the Creative Commons Attribution 4.0 International License.",
    "All rights reserved.",
    "This work is licensed under a Creative Commons Attribution License, which permits use in any medium.",
)
MENU = (
    "Skip to content", "Jump to navigation", "Home", "About", "About the Journal", "Log in", "Register", "Search",
    "Past Issues", "Browse", "Contact us", "Submit a manuscript", "Download PDF", "Share this article", "Subscribe",
    "For Authors", "Editorial Board", "Go to top", "Advanced search", "Latest Articles", "Help", "Sign up for alerts",
)  # fmt: skip
_INITIALS = re.compile(r"^\S+,? [A-Z]{1,3}\b|(?: [A-Z]\w*){2}$")
_SMALL_WORDS = re.compile(r"a|an|and|as|at|by|for|from|in|of|on|or|the|to|via|with")


class Stock:
    """The training articles' blocks, by kind."""

    def __init__(self, train: Path) -> None:
        self.articles, fields = read_articles(train / "prose.jsonl.gz"), read_articles(train / "fields.jsonl.gz")
        self.chapters = [blocks for blocks in fields if any(kind == "body" for kind, _ in blocks)]
        self.blocks: dict[str, list[str]] = defaultdict(list)
        for blocks in (*self.articles, *fields):
            for kind, text in blocks:
                if text and (is_well_spaced(text) or kind == "reference"):
                    self.blocks[kind].append(text)
        with gzip.open(train / "prose.jsonl.gz", "rt", encoding="utf-8") as lines:
            self.journals = sorted({json.loads(line)["journal"] or "Proceedings" for line in lines})
        # Titles of computing papers outnumber the others twenty to one, so those of cited works are added.
        cited = (re.search(r"[.)] ([A-Z][a-z][^.]{40,170}[a-z]) ?\. ", text) for text in self.blocks["reference"])
        self.titles = [text for text in self.blocks["title"] if " " in text]
        self.titles += [
            found[1] for found in cited if found and is_well_spaced(found[1]) and not _INITIALS.search(found[1])
        ]
        self.names = [name for text in self.blocks["authors"] for name in text.split(", ") if " " in name]
        surnames = (re.findall(r"\b([A-Z][a-zà-ž]+),? [A-Z]{1,2}\b", text[:80]) for text in self.blocks["reference"])
        self.surnames = sorted({name for found in surnames for name in found})
        self.affiliations = [re.sub(r"^[\d\W]+|^[a-z] ", "", text) for text in self.blocks["affiliation"]]
        self.affiliations = [text for text in self.affiliations if 20 < len(text) < 170]
        self.short_headings = [text for text in self.blocks["heading"] if re.fullmatch(r"[A-Z][\w ]{3,24}", text)]
        self.short_headings = sorted(set(self.short_headings))
        self.lead_ins = [split_sentences(text)[-1] for text in self.blocks["body"] if text.endswith(":")]

    def name(self, rng: Random) -> str:
        first, *_, last = rng.choice(self.names).split()
        last = rng.choice(self.surnames) if rng.random() < 0.5 else last
        return rng.choices([f"{first} {last}", f"{first} {rng.choice('ABCDEJLMRS')}. {last}"], [5, 1])[0]

    def phrase(self, rng: Random, most: int = 3) -> str:
        """A few words that might be a keyword or a table's label."""
        words = re.split(rf"\b(?:{_SMALL_WORDS.pattern})\b|[:,?()]", rng.choice(self.titles))
        return " ".join(rng.choice(words).split()[-rng.randint(1, most) :]) or "model"


def styled(text: str, style: str) -> str:
    if style == "title":
        return " ".join(word if _SMALL_WORDS.fullmatch(word) else word[:1].upper() + word[1:] for word in text.split())
    return text.upper() if style == "upper" else text


def title(stock: Stock, rng: Random) -> str:
    return styled(rng.choice(stock.titles).rstrip("."), rng.choices(["plain", "title", "upper"], [4, 5, 1])[0])


def date(rng: Random) -> str:
    day, month, year = rng.randint(1, 28), rng.choice(MONTHS), rng.randint(1995, 2025)
    return rng.choice([f"{day} {month} {year}", f"{month} {day}, {year}", f"{month} {year}"])


def byline(stock: Stock, rng: Random) -> str:
    names = [stock.name(rng) for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 3, 4, 5, 7]))]
    if rng.random() < 0.1:
        names = [f"{name[0]}. {name.split()[-1]}" for name in names]
    mark = rng.choice(["{}", "{}", " {}", " {}", ",{}", "", "", "", " {letter}", ", {degree}"])
    for at, name in enumerate(names):
        number = rng.choice([f"{min(at + 1, 3)}", "1", "1,2"])
        own = mark.format(number, letter=rng.choice("aabc"), degree=rng.choice(["MD", "PhD", "MSc"]))
        names[at] = name + own + rng.choices(["", "*", " *", ",*", "†"], [14, 2, 1, 1, 1])[0]
    comma = " " if mark == ",{}" else rng.choices([", ", " · ", "; ", " "], [14, 1, 1, 1])[0]
    last = rng.choice([comma, comma, " and ", " and ", " & ", f"{comma}and "])
    return names[0] if len(names) == 1 else comma.join(names[:-1]) + last + names[-1]


def imprint(stock: Stock, rng: Random) -> list[str]:
    """The lines that a journal may print above or below a title, in no order."""
    year, volume, issue, page = rng.randint(1995, 2025), rng.randint(1, 60), rng.randint(1, 12), rng.randint(1, 900)
    journal = rng.choice([rng.choice(stock.journals), f"Journal of {styled(stock.phrase(rng), 'title')}"])
    site, issn = re.sub(r"\W", "", journal.lower())[:12], f"{rng.randint(1000, 2999)}-{rng.randint(1000, 9999)}"
    doi = f"10.{rng.randint(1000, 9999)}/{site[:4]}.{year}.{page}"
    numbers = [
        f"{year}, {volume}({issue}): {page}-{page + 9}",
        f"({year}) {volume}:{page}",
        f"Vol. {volume}, No. {issue}, {year}",
        f"Volume {volume}, Issue {issue}, {date(rng)}, pp. {page}–{page + 9}",
        f"{volume} ({year}) {page}–{page + 9}",
        f"{year};{volume}({issue}):e{page}-{issue}.",
    ]
    cited = rng.choice(["", "", "", f"{rng.choice(stock.surnames)} et al. "])
    return [
        f"{cited}{journal} {rng.choice(['', '', f'ISSN {issn} ', f'ISSN: {issn}, '])}{rng.choice(numbers)}",
        *rng.sample(
            [
                rng.choice(["doi: ", "DOI ", "https://doi.org/", "http://dx.doi.org/"]) + doi,
                rng.choice(["", "journal homepage: ", "Available online at "]) + f"www.{site}.org",
                f"{rng.choice(['Received', 'Received:', 'Submitted'])} {date(rng)}; Accepted {date(rng)}",
                f"© {year} {rng.choice(['The Authors', journal])}. {rng.choice(LICENCES)}",
                f"{rng.choice(['ISSN', 'e-ISSN:'])} {issn}{rng.choice(['', ' (Online)', ' (Print)'])}",
                f"Published online {date(rng)}",
                rng.choice([journal, f"{rng.choice(['Editor:', 'Edited by'])} {stock.name(rng)}"]),
            ],
            5,
        ),
    ]


def authors_in_turn(stock: Stock, rng: Random) -> Iterator[Block]:
    """Each name on a line of its own, with a short affiliation under it."""
    case, affiliated = rng.choice(["plain", "plain", "upper"]), rng.random() < 0.8
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        yield "byline", stock.name(rng)
        pieces = rng.choice(stock.affiliations).split(", ")
        named = [piece for piece in pieces if re.search("Univ|College|Instit|Librar|Hospital", piece)] or pieces
        yield from [("affiliation", styled(", ".join(named[: rng.randint(1, 2)]), case))] * affiliated


def web_page(stock: Stock, rng: Random) -> Iterator[Block]:
    """An article on a journal's site: the window's title, the site's menus, and then the title again."""

    def menu() -> Iterator[Block]:
        items = rng.sample(MENU, rng.randint(2, 5))
        items += [f"{rng.choice(MENU).split()[0]} to {stock.phrase(rng, 2)}" for _ in range(rng.randint(0, 2))]
        yield from (("front", item) for item in rng.sample(items, len(items)))

    own, lines = title(stock, rng), imprint(stock, rng)
    yield from [("title", own)] * (rng.random() < 0.7)
    yield from menu()
    yield "front", rng.choice([lines[0], rng.choice(stock.journals)])
    yield from [("front", split_sentences(rng.choice(stock.blocks["body"]))[0][:160])] * (rng.random() < 0.4)
    yield from menu() if rng.random() < 0.7 else ()
    yield "title", own
    yield from authors_in_turn(stock, rng) if rng.random() < 0.6 else [("byline", byline(stock, rng))]
    yield from menu() if rng.random() < 0.3 else ()
    yield from (("front", line) for line in lines[: rng.randint(0, 3)])


def front_page(stock: Stock, rng: Random) -> Iterator[Block]:
    """An article's lines down to its abstract."""
    lines = imprint(stock, rng)
    above = rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 4])
    head = rng.sample(lines[:above], above) + [str(rng.randint(1, 400))] * (above > 0 and rng.random() < 0.3)
    if rng.random() < 0.45:
        head.insert(
            rng.choice([0, above, len(head), len(head)]), styled(rng.choice(KINDS), rng.choice(["plain", "upper"]))
        )
    yield from (("front", line) for line in head)
    yield "title", title(stock, rng)
    if rng.random() < 0.1:
        yield from authors_in_turn(stock, rng)
    elif rng.random() < 0.94:
        yield "byline", rng.choices(["", "By "], [20, 1])[0] + byline(stock, rng)
        count, gap = rng.choice([0, 1, 1, 1, 2, 2, 3]), rng.choice(["", " "])
        for number in range(1, count + 1):
            yield "affiliation", f"{number}{gap}" * (count > 1 or rng.random() < 0.3) + rng.choice(stock.affiliations)
        if rng.random() < 0.5:
            label = rng.choice(["*Corresponding author:", "* Correspondence:", "E-mail:", "Correspondence to:"])
            yield "front", f"{label} {rng.choice([stock.name(rng), 'name@example.org'])}"
    yield from (("front", line) for line in lines[above:][: rng.choice([0, 0, 0, 1, 2])])


def cover(stock: Stock, rng: Random) -> Iterator[Block]:
    """A report's or a book's first lines."""
    if rng.random() < 0.3:
        number = rng.randint(10, 99999)
        yield "front", rng.choice([f"Report No. {number}", f"Working Paper {number}", date(rng), "Final Report"])
    yield "title", title(stock, rng)
    if rng.random() < 0.6:
        yield (
            "byline",
            rng.choice(["", "", "by ", "Prepared by "])
            + " and ".join(stock.name(rng) for _ in range(rng.choice([1, 1, 2]))),
        )
    if rng.random() < 0.4:
        yield "affiliation", rng.choice(stock.affiliations)
    if rng.random() < 0.5:
        yield "front", date(rng)
