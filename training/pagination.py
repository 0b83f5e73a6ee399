"""Put page furniture into documents, and content that looks like it, so that each token's label is known."""

from __future__ import annotations

import bisect
import random
from dataclasses import dataclass, field

from lemmend.text.tags import FUNCTION_WORDS

# In a pattern, N is the rising number and T its last value; M and Y are a number and a year that stay the same; W is
# one to five words; and ¦ stands for a bar.
HEADS = """N W | W N | N W W | W W N | page N | page N of T | W page N of T | W - N - | - N - W | N of T W | W Y N
 | W , vol . M , no . M , Y N | N W et al . | W et al . / W M ( Y ) N | the W of the W N | N the W and W | W of W N
 | W report no . M page N | annex M page N of T | W : W , Y p. N | © Y W . all rights reserved . N | N / T W
 | www.example.org N W | W issn M - M W | copyright Y W www.example.org | downloaded from https://example.org/a by W
 | W Y , M , M N | W Y , M , M N of T | W et al . W ( Y ) M : M page N of T | N W ( Y ) M : M | W ( Y ) M : M N
 | W ¦ www.example.org N june Y ¦ volume M | W ¦ ( Y ) M : M ¦ https://example.org/a | W ¦ https://example.org/a N / T
 | © Y the author ( s ) . published by the W of W | www.example.org/a | N W journal | the W journal N | N W and W
 | N a history of the W | W for the W in W N | this content was downloaded from https://example.org/a on M may Y"""
BARE = [["N"]]
# Content by where it stands: between sentences, at the start or the end of one, after a noun, or in place of
# a noun phrase.
CONTENT = {
    "between": """W N | W W N | W for N | the W of N | W no . N | W N : W | N . W W | W ( N ) | W N of M | W , N
     | minutes of meeting N | accounts for the year ended M june N | week N W and W | source : W , N . | lesson N W
     | the W was M in N . | in N the W had no W . | W N shall apply to the W . | see page N of the W . | N W W
     | this is dealt with under heading N below . | repealed by law N of Y . | the W met again on N march Y .
     | the data are at https://example.org/a . | source : W , https://example.org/a | photo © Y W . | credit : © W
     | reprinted with permission , copyright Y W . | for more , visit www.example.org . | ( W , © Y W )
     | W M , M - M . https://example.org/a""",
    "opening": """in N , the W | by the end of N | under order N of the W , | on N may Y , | in round N of the W
     | as W N shows , | according to the W ( N ) , | during year N of the W | the N W of W | on page N the W""",
    "closing": """in the year N | ( see W N ) | ( W et al . , N ) | , as set out in part N of the W | by june N
     | within N working days | ( us$ N million ) | ( W Y , p. N ) | at a cost of N million | ( www.example.org )
     | for N per cent of the W | , available at https://example.org/a | ( W , Y : N ) | [ N ] and the W""",
    "noun": """( W N ) | ( W et al . N ) | of W N | in fiscal year N | ( n = N W ) | , aged N years ,
     | ( https://example.org/a , accessed Y ) | for the N W | ( W , N ) | under W N of the W | ( © W )""",
    "phrase": """W N | W W N | N W W | the W of N | the N W | W no . N | W ( N ) | W et al . ( N ) | W , M , N and M
     | the W ( https://example.org/a , accessed on M may Y ) | the W at www.example.org | N per cent of W""",
}
NOMINAL = ("DET", "ADJ", "NOUN", "PROPN", "NUM")
# Words and their tags; and whether each is furniture.
Token = tuple[str, str, bool]


def patterns_in(text: str) -> list[list[str]]:
    return [pattern.split() for pattern in text.split("|")]


@dataclass
class Layout:
    """One document, and what is to be put before some of its tokens."""

    tokens: list[Token]
    rng: random.Random
    # Where the pages of a real PDF ended.
    real_ends: list[int] = field(default_factory=list)
    added: dict[int, list[Token]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        tokens = self.tokens = list(self.tokens)
        stops = [at for at, (word, _, _) in enumerate(tokens[:-1]) if word == "." and at]
        starts = [at + 1 for at in stops if len(tokens[at - 1][0]) > 3 and tokens[at + 1][0].isalpha()]
        nouns = [at + 1 for at, (_, tag, _) in enumerate(tokens[:-1]) if tag == "NOUN" and tokens[at + 1][1] != "NOUN"]
        nominal = [tag in NOMINAL for _, tag, _ in tokens]
        self.slots = {
            "between": starts,
            "opening": starts,
            "closing": [at - 1 for at in starts],
            "noun": nouns,
            "phrase": [at for at in range(1, len(tokens)) if nominal[at] and not nominal[at - 1]],
            "comma": [at + 1 for at, (word, _, _) in enumerate(tokens[:-1]) if word == ","],
            "number": [at for at, (word, _, _) in enumerate(tokens) if word.isdecimal()],
        }
        self.words = [word for word, _, _ in tokens[:600] if word.isalpha() and word not in FUNCTION_WORDS] or ["notes"]

    def near(self, slot: str, place: int) -> int:
        places = self.slots[slot] or [place]
        return places[min(bisect.bisect(places, place), len(places) - 1)]

    def gap(self, place: int) -> int:
        """The next place at which a line may end."""
        while place < len(self.tokens) - 1 and (
            self.tokens[place][0] in ".,;:)]%”" or self.tokens[place - 1][0] in "([“"
        ):
            place += 1
        return place

    def spaced(self, unevenness: float) -> list[int]:
        """Places about a page apart, mostly through the whole document."""
        rng, length = self.rng, len(self.tokens)
        page, partial = rng.uniform(14, 34) ** 2, rng.random() < 0.2
        place, end = (rng.uniform(0, length / 2), rng.uniform(length / 2, length)) if partial else (0, length)
        places = []
        while (place := place + page * rng.lognormvariate(0, unevenness) * rng.choice([1] * 12 + [0.4])) < end - 1:
            places.append(int(place))
        return places

    def page_ends(self) -> list[int]:
        """Some layouts like to end a page with a paragraph."""
        if self.real_ends:
            return self.real_ends
        tidy = self.rng.choice([0, 0.1, 0.2, 0.4, 0.6])
        places = self.spaced(self.rng.choice([0.05, 0.1, 0.2, 0.35]))
        return [self.near("between", place) if self.rng.random() < tidy else self.gap(place) for place in places]

    def first_number(self, years: float = 0.25) -> int:
        """Where a series starts. `years` is the chance that it runs through numbers that look like years."""
        rng = self.rng
        usual = rng.choice([1, 1, 2, 2, rng.randint(3, 60), rng.randint(60, 1400)])
        return rng.randint(1850, 2020) if rng.random() < years else usual

    def phrase(self, pattern: list[str], last: int = 0) -> list[str]:
        rng = self.rng
        fills = {
            "W": lambda: rng.choices(self.words, k=rng.choice([1, 1, 2, 2, 3, 5])),
            "T": lambda: [str(last)],
            "¦": lambda: ["|"],
            "M": lambda: [str(rng.randint(1, 90))],
            "Y": lambda: [str(rng.randint(1950, 2024))],
        }
        return [word for part in pattern for word in (fills[part]() if part in fills else [part])]

    def put(self, place: int, phrase: list[str], number: int, furniture: bool) -> None:
        words = [str(number) if word == "N" else word for word in phrase]
        self.added.setdefault(place, [(word, "NUM" if word.isdecimal() else "NOUN", furniture) for word in words])

    def renumber(self, place: int, number: int) -> None:
        """Give a real number nearby the value that a page number would have here."""
        at = self.near("number", place - self.rng.randint(0, 150))
        if self.slots["number"] and abs(at - place) < 300:
            self.tokens[at] = str(number), "NUM", False

    def add_furniture(self, heads: list[list[str]]) -> None:
        rng, missing = self.rng, self.rng.choice([0, 0, 0.1, 0.3])
        first, ends = self.first_number(years=0.01), self.page_ends()
        patterns = rng.choices(heads, k=rng.choice([1, 1, 2]))
        sides = [self.phrase(pattern, first + len(ends) - rng.choice([0, 1])) for pattern in patterns]
        if len(sides) == 1 and sides[0][0] == "N" and rng.random() < 0.5:
            # The number stands at the outer edge of each page.
            sides.append([*sides[0][1:], "N"])
        for number, place in enumerate(ends, first):
            if rng.random() >= missing:
                self.put(place, sides[number % len(sides)], number, True)
            elif heads == BARE and rng.random() < 0.6:
                self.renumber(place, number)

    def add_recurring_content(self) -> None:
        rng, slot = self.rng, self.rng.choice(["between", *CONTENT])
        phrase = self.phrase(rng.choice(patterns_in(CONTENT[slot])))
        # Headings also follow a table or a list, which ends in no stop.
        unstopped = rng.choice([0, 0, 0.3, 1]) * (slot == "between")
        # Forms and yearbooks are as regular as pages; what a sentence mentions in passing is not.
        unevenness = rng.choice([0.4, 0.6, 0.9] if slot == "phrase" else [0.05, 0.2, 0.5, 0.8])
        for number, place in enumerate(self.spaced(unevenness), self.first_number()):
            at = self.near(slot, place)
            if rng.random() < unstopped:
                ending = str(rng.randint(1, 9000)) if rng.random() < 0.5 else rng.choice(self.words)
                self.tokens[at - 1] = ending, "NOUN", False
            self.put(at, phrase, number, False)
            while slot == "phrase" and at < len(self.tokens) and self.tokens[at][1] in NOMINAL:
                self.tokens[at], at = ("", "", False), at + 1

    def add_rising_numbers(self) -> None:
        """Real numbers that happen to rise, numbered paragraphs, or the marks of footnotes."""
        rng, kind = self.rng, self.rng.choice(["real", "real", "paragraphs", "notes"])
        unevenness = rng.choice([0.5, 0.8] if kind == "notes" else [0.1, 0.3, 0.6])
        for number, place in enumerate(self.spaced(unevenness), self.first_number() if kind == "real" else 1):
            if kind == "real":
                self.renumber(place, number)
            else:
                slot = rng.choice(["between"] * 4 + ["comma", "closing", "noun"]) if kind == "notes" else "between"
                self.put(self.near(slot, place), ["N"], number, False)

    def laid_out(self) -> list[Token]:
        tokens = list(self.tokens)
        for place in sorted(self.added, reverse=True):
            tokens[place:place] = self.added[place]
        return [token for token in tokens if token[0]]


def paginated(tokens: list[Token], real_ends: list[int], heads: list[list[str]], rng: random.Random) -> list[Token]:
    """The document with look-alike content, with furniture of one of the patterns in `heads`, or with both."""
    layout, bare = Layout(tokens, rng, real_ends), heads == BARE
    if rng.random() < 0.55:
        layout.add_furniture(heads)
    if bare and rng.random() < (0.3 if layout.added else 0.8):
        layout.add_rising_numbers()
    for _ in range(rng.choice([0, 0, 1] if bare else [1, 2, 3])):
        layout.add_recurring_content()
    return layout.laid_out()
