"""Build the lexicon from SCOWL, WordNet and counts over the articles.

Columns, where a count is a number of articles unless it says otherwise. Short texts, such as abstracts, are bundled to
the length of a short article.

    articles                   use the word anywhere
    lower, title, upper, mixed write it so, in the middle of a sentence of prose
    cited_lower, cited_capital write it so, in a reference or an affiliation
    uses, opens, closes        tokens in all; first in a sentence; last in a heading
    headings                   tokens in headings and titles
    level, name_level          SCOWL's grade of the word in lower case, and with a capital
    classes, senses            WordNet's parts of speech, as bits; its uses in WordNet's tagged texts
    hyphen_left, hyphen_right  distinct hyphenated pairs that it begins, and ends
    closed_left, closed_right  distinct closed compounds that it begins, and ends
    form                       its commonest spelling with capitals
"""

from __future__ import annotations

import functools
import itertools
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lemmend.text import lexicon as shipped
from lemmend.text.arrays import Ints, run_starts
from lemmend.text.clean import surprise
from lemmend.text.lexicon import UNLISTED, case_class, pair_slots, word_hash
from training.prose import FOLDS, Block, fold_of, read_articles, split_sentences

WORDNET_CLASSES = {"noun": shipped.NOUN, "verb": shipped.VERB, "adj": shipped.ADJECTIVE, "adv": shipped.ADVERB}
CASES = ("lower", "title", "upper", "mixed")
COUNTS = (
    "articles", *CASES, "cited_lower", "cited_capital", "uses", "opens", "closes", "headings", "classes", "senses",
    "hyphen_left", "hyphen_right", "closed_left", "closed_right",
)  # fmt: skip
TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*|[^\w\s]")

PROSE = ("abstract", "body", "item", "caption", "acknowledgments")
CITING = ("reference", "affiliation", "authors")
OF_TOKENS = ("uses", "opens", "headings")
LEAST_WORDS = 1500


class Tally:
    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = {name: Counter() for name in COUNTS}
        self.levels: dict[str, dict[str, int]] = {"level": {}, "name_level": {}}
        self.forms: Counter[str] = Counter()
        # One row for each article that has a pair: the two words' hashes, and their case classes.
        self.pairs: list[Ints] = []

    def absorb(self, other: Tally) -> None:
        for name, counts in other.counts.items():
            self.counts[name].update(counts)
        for name, levels in other.levels.items():
            self.levels[name] |= levels
        self.forms.update(other.forms)
        self.pairs += other.pairs

    def add_pairs(self, pairs: Iterable[tuple[str, str]]) -> None:
        rows = [(*_spelling(left), *_spelling(right)) for left, right in pairs]
        left, left_case, right, right_case = np.array(rows, np.uint32).reshape(-1, 4).T
        self.pairs.append(np.stack([left, right, left_case * 4 + right_case], axis=1))

    def add_article(self, blocks: list[Block]) -> None:
        seen: set[str] = set()
        inside: Counter[str] = Counter()
        cited: set[str] = set()
        pairs: set[tuple[str, str]] = set()
        for kind, block in blocks:
            text = re.sub("[‐‑]", "-", block)
            if kind not in PROSE:
                words = TOKEN.findall(text)
                seen.update(with_parts(words))
                cited.update(with_parts(words) if kind in CITING else ())
                self.counts["closes"].update(word.lower() for word in words[-1:] if kind == "heading")
                self.counts["headings"].update(word.lower() for word in words if kind in ("heading", "title"))
                continue
            for sentence in split_sentences(text):
                words = TOKEN.findall(sentence)
                seen.update(with_parts(words[:1]))
                inside.update(with_parts(words[1:]))
                self.counts["uses"].update(map(str.lower, words))
                self.counts["opens"].update(map(str.lower, words[:1]))
                pairs.update(itertools.pairwise([*map(str.lower, words[:1]), *words[1:]]))
        self.counts["articles"].update({word.lower() for word in itertools.chain(seen, inside)})
        totals: Counter[str] = Counter()
        for word, count in inside.items():
            totals[word.lower()] += count
        # A spelling counts for an article if it is more than a stray there.
        usual = [word for word, count in inside.items() if count * 4 >= totals[word.lower()]]
        for word in usual:
            self.counts[CASES[case_class(word)]][word.lower()] += 1
        self.forms.update(word for word in usual if word != word.lower())
        for word in cited:
            self.counts["cited_lower" if word == word.lower() else "cited_capital"][word.lower()] += 1
        self.add_pairs(pairs)

    def add_scowl(self, folder: Path) -> None:
        for path in sorted(folder.iterdir()):
            level = int(path.suffix[1:])
            if level > 80 or path.name.startswith(("special", "variant_3")):
                continue
            for word in path.read_text(encoding="utf-8").split():
                lower = word.lower()
                if word.isalpha() and (word != lower or "-words" in path.name):
                    levels = self.levels["level" if word == lower else "name_level"]
                    levels[lower] = min(level, levels.get(lower, UNLISTED))
                    if word != lower:
                        self.forms[word] += 0

    def add_wordnet(self, folder: Path) -> None:
        for name, bit in WORDNET_CLASSES.items():
            for entry in wordnet_entries(folder / f"data.{name}"):
                words = entry.split("_")
                if len(words) > 1 and entry != entry.lower():
                    self.add_pairs(itertools.pairwise(words))
                elif len(words) == 1 and entry == entry.lower():
                    self.counts["classes"][entry] |= bit
                elif len(words) == 1:
                    self.levels["name_level"].setdefault(entry.lower(), 75)
                    self.forms[entry] += 0
        for line in (folder / "cntlist.rev").read_text(encoding="utf-8").splitlines():
            self.counts["senses"][line.partition("%")[0]] += int(line.split()[-1])

    def add_compounds(self) -> None:
        articles, level = self.counts["articles"], self.levels["level"]
        parts = {word for word, count in articles.items() if count >= 3 or level.get(word, UNLISTED) <= 50}
        for word in articles:
            if word.count("-") == 1 and word != "-":
                left, right = word.split("-")
                self.counts["hyphen_left"][left] += 1
                self.counts["hyphen_right"][right] += 1
            elif word.isalpha():
                for cut in range(2, len(word) - 1):
                    if word[:cut] in parts and word[cut:] in parts:
                        self.counts["closed_left"][word[:cut]] += 1
                        self.counts["closed_right"][word[cut:]] += 1


@functools.cache
def _spelling(word: str) -> tuple[int, int]:
    return word_hash(word.lower()), case_class(word)


def with_parts(words: Iterable[str]) -> Iterator[str]:
    """Each word, and for a hyphenated one its parts and its pairs of parts."""
    for word in words:
        yield word
        if "-" in word and len(word) > 1:
            parts = word.split("-")
            yield from parts
            if len(parts) > 2:
                yield from map("-".join, itertools.pairwise(parts))


def wordnet_entries(path: Path) -> Iterator[str]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            fields = line.split()
            yield from (entry.partition("(")[0] for entry in fields[4 : 4 + 2 * int(fields[3], 16) : 2])


def word_table(tally: Tally) -> pa.Table:
    articles = tally.counts["articles"]
    in_prose = {word for case in CASES for word in tally.counts[case]}
    used = {word for word, count in articles.items() if count > 1 or word in in_prose}
    listed = {*tally.levels["level"], *tally.levels["name_level"], *tally.counts["classes"]}
    words = ["", *sorted(word for word in used | listed if len(word) <= 30 and not re.fullmatch(r"[\d-]{2,}", word))]
    forms = {form.lower(): form for form, _ in sorted(tally.forms.items(), key=lambda item: (item[1], item[0]))}
    columns = {"word": pa.array(words), "form": pa.array([forms.get(word, "") for word in words])}
    for name, counts in tally.counts.items():
        columns[name] = pa.array(
            [counts.get(word, 0) for word in words], pa.int32() if name in OF_TOKENS else pa.uint16()
        )
    for name, levels in tally.levels.items():
        columns[name] = pa.array([levels.get(word, UNLISTED) for word in words], pa.uint8())
    return pa.table(columns)


def pair_table(tally: Tally) -> np.ndarray:
    left, right, cases = np.concatenate(tally.pairs).T.astype(np.uint64)
    pairs, which, counts = np.unique(left << np.uint64(32) | right, return_inverse=True, return_counts=True)
    spellings, uses = np.unique(which * 16 + cases.astype(np.int64), return_counts=True)
    # Each pair's commonest spelling.
    spellings = spellings[np.lexsort((-spellings, -uses, spellings // 16))]
    usual = spellings[run_starts(spellings // 16)] % 16
    kept = np.flatnonzero((counts > 1) | (usual > 0))
    # Where two pairs want one slot, the commoner is written last.
    kept = kept[np.argsort(counts[kept], kind="stable")]
    slots, checks = pair_slots((pairs[kept] >> np.uint64(32)).astype(np.uint32), pairs[kept].astype(np.uint32))
    table = np.zeros(1 << shipped.PAIR_BITS, np.uint16)
    table[slots] = checks * 256 + np.searchsorted(shipped.PAIR_GRADES, counts[kept], "right") * 16 + usual[kept]
    return table


def spelling_model(words: pa.Array) -> np.ndarray:
    """Each letter's surprise after the letters before it. Rare contexts lean on shorter ones (Witten and Bell)."""
    size, (runs, _) = len(surprise.ALPHABET), surprise.letter_runs(words)
    chances = np.full((1, size), 1 / size)
    for back in range(surprise.LETTERS_SEEN):
        seen = runs % size ** (back + 1)
        counts = np.bincount(seen, minlength=size ** (back + 1)).reshape(-1, size)
        novelty = 2 * (counts > 0).sum(axis=1, keepdims=True) + 1
        shorter = np.tile(chances, (len(counts) // len(chances), 1))
        chances = (counts + novelty * shorter) / (counts.sum(axis=1, keepdims=True) + novelty)
    parts: np.ndarray = np.rint(-np.log2(chances.ravel()) * surprise.PARTS_OF_A_BIT)
    return parts.clip(0, 15 * surprise.PARTS_OF_A_BIT).astype(np.uint8)


def write_spelling_model() -> None:
    """From the words of the shipped lexicon, each once, since the words that it lacks are rare ones too."""
    book = shipped.Lexicon(shipped.DATA)
    words = book.words.filter((book.columns["articles"] > 0) | (book.columns["level"] <= 60))
    np.savez_compressed(shipped.DATA / "letters.npz", surprise=spelling_model(words.filter(pc.utf8_is_alnum(words))))


def irregular_forms(wordnet: Path) -> dict[str, dict[str, list[str]]]:
    forms: dict[str, dict[str, list[str]]] = {}
    for name in WORDNET_CLASSES:
        lines = (line.split() for line in (wordnet / f"{name}.exc").read_text(encoding="utf-8").splitlines())
        forms[name] = {form: bases for form, *bases in lines if form.isalpha()}
    return forms


def write(parts: Iterable[Tally], wordnet: Path, out: Path) -> None:
    tally = Tally()
    for part in parts:
        tally.absorb(part)
    tally.add_compounds()
    out.mkdir(parents=True, exist_ok=True)
    pq.write_table(
        word_table(tally),
        out / "lexicon.parquet",
        compression="zstd",
        compression_level=15,
        use_dictionary=[*COUNTS, "level", "name_level"],
        column_encoding={"word": "DELTA_BYTE_ARRAY"},
    )
    # The check bytes are noise, and the rest packs better without them.
    checks, values = np.divmod(pair_table(tally), 256)
    np.savez_compressed(out / "pairs.npz", values=values.astype(np.uint8), checks=checks[values > 0].astype(np.uint8))
    (out / "irregular.json").write_text(json.dumps(irregular_forms(wordnet), separators=(",", ":")), encoding="utf-8")


def counted(articles: Iterable[list[Block]]) -> Tally:
    tally = Tally()
    bundle: list[Block] = []
    for blocks in articles:
        bundle += blocks
        if sum(text.count(" ") for _, text in bundle) >= LEAST_WORDS:
            tally.add_article(bundle)
            bundle = []
    tally.add_article(bundle)
    return tally


def read_pdf_articles(gold: Path) -> Iterator[list[Block]]:
    for article in map(json.loads, filter(None, gold.read_text(encoding="utf-8").split("\n"))):
        blocks = [("title", article.get("title") or ""), *(("heading", text) for text in article.get("headings", ()))]
        yield blocks + [("body" if unit["zone"] == "prose" else "reference", unit["text"]) for unit in article["units"]]


def build(train: Path, work: Path, scowl: Path, wordnet: Path) -> None:
    """Write the shipped lexicon, and for each training set under `work` one that has not seen that set."""
    dictionaries = Tally()
    dictionaries.add_scowl(scowl)
    dictionaries.add_wordnet(wordnet)
    pdfs = list(read_pdf_articles(train / "pdf" / "gold.jsonl"))
    titles = {blocks[0] for blocks in pdfs}
    collections = [read_articles(train / name) for name in ("prose.jsonl.gz", "fields.jsonl.gz")]
    # Some of the articles are among the PDFs too, and count there.
    numbered = [(n, blocks) for found in collections for n, blocks in enumerate(found) if titles.isdisjoint(blocks)]
    folds = [counted(blocks for number, blocks in numbered if fold_of(number) == fold) for fold in range(FOLDS)]
    for fold in range(FOLDS):
        folder = work / f"fold-{fold}" / "lexicon"
        write([dictionaries, *folds[:fold], *folds[fold + 1 :]], wordnet, folder)
        shutil.copytree(folder, work / f"fields-{fold}" / "lexicon", dirs_exist_ok=True)
    write([dictionaries, *folds], wordnet, work / "pdf" / "lexicon")
    write([dictionaries, *folds, counted(pdfs)], wordnet, shipped.DATA)
    write_spelling_model()
