"""Frequencies, keyness and collocates, as SQL. docs/analysis.md gives the formulas.

The SQL is constant: a user's values reach DuckDB only as parameters or as rows. It reads these tables:

    documents(doc, side, words)   the chosen documents, each with its group or sub-corpus
    uses(doc, item, uses)         or, for collocates, near(doc, item, uses), words(item, uses) and nodes(doc, uses)
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lemmend.corpus.database import Database, database
from lemmend.corpus.matching import Scope
from lemmend.corpus.parts import PROSE, PartFiles, each_part, known_zones
from lemmend.corpus.query import Term, parse
from lemmend.corpus.reader import Corpus
from lemmend.corpus.subcorpora import attribute, chosen, in_order
from lemmend.corpus.uses import Uses
from lemmend.errors import UsageError
from lemmend.text.arrays import Bools, Ints

UNITS = {"word": "token", "lemma": "lemma"}
LONGEST_GRAM = 8
WIDEST_WINDOW = 50

# Dispersion is Gries's DP. Its differences sum to 0, so half of their absolute values is the sum of the positive ones,
# which only documents with the item have. They are summed as integers, so the order of rows cannot change the result.
COUNT = """
WITH sides AS (SELECT side, sum(words)::BIGINT AS size FROM documents GROUP BY side),
listed AS (
    SELECT side, item, sum(uses)::BIGINT AS count FROM uses JOIN documents USING (doc)
    GROUP BY side, item HAVING count >= $min_count
    QUALIFY row_number() OVER (PARTITION BY side ORDER BY count DESC, item) <= $limit
)
SELECT side, item, count,
    round(1e6 * count / nullif(size, 0), 2) AS per_million,
    count(*) FILTER (uses > 0) AS documents,
    round(sum(greatest(uses * size - words * count, 0)) / nullif(count * size, 0), 4) AS dispersion
FROM uses JOIN documents USING (doc) JOIN listed USING (side, item) JOIN sides USING (side)
GROUP BY side, item, count, size ORDER BY side, count DESC, item
"""

KEYNESS = """
WITH totals AS (
    SELECT sum(words * side)::DOUBLE AS c, sum(words * (1 - side))::DOUBLE AS d FROM documents
), counts AS (
    SELECT item, sum(uses * side)::BIGINT AS a, sum(uses * (1 - side))::BIGINT AS b, sum(side)::BIGINT AS documents
    FROM uses JOIN documents USING (doc) GROUP BY item HAVING a + b >= $min_count
)
SELECT item, a AS count, round(1e6 * a / c, 2) AS per_million, documents,
    b AS reference_count, round(1e6 * b / d, 2) AS reference_per_million,
    round(2 * sign(a * d - b * c) * (
        a * ln(greatest(a, 1) * (c + d) / (c * (a + b))) + b * ln(greatest(b, 1) * (c + d) / (d * (a + b)))
    ), 4) + 0 AS log_likelihood,
    round(log2(greatest(a, 0.5) * d / (greatest(b, 0.5) * c)), 4) + 0 AS log_ratio
FROM counts, totals ORDER BY log_likelihood DESC, item LIMIT $limit
"""

COLLOCATES = """
WITH totals AS (SELECT (SELECT sum(uses) FROM nodes)::DOUBLE AS nodes, sum(words)::DOUBLE AS size FROM documents),
together AS (
    SELECT item, sum(uses)::BIGINT AS count, count(*) AS documents FROM near GROUP BY item HAVING count >= $min_count
), anywhere AS (SELECT item, sum(uses)::BIGINT AS frequency FROM words SEMI JOIN together USING (item) GROUP BY item)
SELECT item, count, frequency, documents,
    round(14 + log2(2 * count / (nodes + frequency)), 4) AS log_dice,
    round(log2(count * size / (nodes * frequency)), 4) + 0 AS mutual_information
FROM together JOIN anywhere USING (item), totals ORDER BY log_dice DESC, item LIMIT $limit
"""


@dataclass(frozen=True)
class Options:
    """What the three have in common. None is the function's own default."""

    unit: str | None = None
    where: Sequence[str] = ()
    zone: Sequence[str] = ()
    keep_stop_words: bool = False
    min_count: int | None = None
    limit: int | None = None
    case_sensitive: bool = False
    hyphenated: bool = False

    def __post_init__(self) -> None:
        if self.unit not in (None, *UNITS):
            raise UsageError(f"The unit is word or lemma, not {self.unit}")
        if min(self.min_count or 0, self.limit or 0) < 0:
            raise UsageError("The limit and the least count must be 0 or more")

    def terms(self, query: str) -> list[Term]:
        return parse(query, self.case_sensitive, self.hyphenated)

    def cuts(self, min_count: int) -> dict[str, int]:
        return {"min_count": self.min_count or min_count, "limit": min(self.limit or sys.maxsize, 1 << 60)}


def count(corpus: Corpus, query: str | None, by: str | None, ngrams: int, options: Options) -> Iterator[pa.Table]:
    """Words or n-grams; or a query's matches, in all or, with a unit, by their forms."""
    _check_length(ngrams)
    if query is not None and ngrams > 1:
        raise UsageError("Count a query or n-grams, not both; the query `ADJ *` with a unit lists its two-word matches")
    terms = None if query is None else options.terms(query)
    in_all = terms is not None and options.unit is None

    def pieces(uses: Uses) -> dict[str, pa.Table]:
        if terms is None:
            return {"uses": uses.grams(ngrams)}
        if not in_all:
            return {"uses": uses.spelt(uses.find(terms))}
        found = uses.documents_at(uses.find(terms).starts)
        return {"uses": pa.table({"doc": found, "item": pa.repeat(query, len(found))})}

    documents = chosen(corpus, options.where)
    values = attribute(corpus, by) if by else [None] * len(documents)
    labels = in_order(values)
    side = dict(zip(labels, range(len(labels)), strict=True))
    with _loaded(corpus, documents, np.array([side[value] for value in values]), options, pieces) as db:
        if in_all:  # So that a group with no match has its row.
            db.add("uses", pa.table({"item": [query]}), "SELECT doc, item, 0 FROM documents, piece")
        names = pa.array(labels)
        for piece in db.rows(COUNT, **options.cuts(0)):
            counts = piece.drop_columns("side")
            name = f"metadata.{by}" if by in counts.column_names else by
            yield counts.add_column(0, name, names.take(piece["side"])) if by else counts


def keyness(corpus: Corpus, against: Sequence[str], ngrams: int, options: Options) -> Iterator[pa.Table]:
    """The documents that `options.where` names, against the rest or those of the rest that `against` names."""
    _check_length(ngrams)
    if not options.where:
        raise UsageError("Keyness needs a condition that names the sub-corpus, such as genre=review")
    focus = chosen(corpus, options.where)
    reference = chosen(corpus, against) & ~focus
    if not reference.any():
        raise UsageError(f"No document is left to compare with those that have {' and '.join(options.where)}")
    with _loaded(corpus, focus | reference, focus, options, lambda uses: {"uses": uses.grams(ngrams)}) as db:
        if sum(map(len, db.rows("SELECT DISTINCT side FROM documents WHERE words > 0"))) < 2:
            raise UsageError("One of the two sub-corpora has no words in these zones")
        yield from db.rows(KEYNESS, **options.cuts(1))


def collocates(corpus: Corpus, query: str, left: int, right: int, options: Options) -> Iterator[pa.Table]:
    if min(left, right) < 0 or not 0 < max(left, right) <= WIDEST_WINDOW:
        raise UsageError(f"The window reaches from 0 to {WIDEST_WINDOW} tokens on each side, and at least 1 on one")
    terms = options.terms(query)

    def pieces(uses: Uses) -> dict[str, pa.Table]:
        nodes = uses.find(terms)
        return {
            "near": uses.around(nodes, left, right),
            "words": uses.grams(1).select(["item"]),
            "nodes": pa.table({"doc": uses.documents_at(nodes.starts)}),
        }

    documents = chosen(corpus, options.where)
    with _loaded(corpus, documents, documents, options, pieces) as db:
        # A word that is seen once beside the node is no pattern, yet would score high for being rare.
        yield from db.rows(COLLOCATES, **options.cuts(2))


def _check_length(ngrams: int) -> None:
    if not 1 <= ngrams <= LONGEST_GRAM:
        raise UsageError(f"An n-gram has from 1 to {LONGEST_GRAM} words")


@contextmanager
def _loaded(
    corpus: Corpus,
    documents: Bools,
    sides: Ints | Bools,
    options: Options,
    pieces: Callable[[Uses], dict[str, pa.Table]],
) -> Iterator[Database]:
    """A database with the tables that `pieces` gives for each part. No document spans two parts."""
    scope = Scope(corpus, documents, known_zones(options.zone) or [PROSE])

    def read(part: PartFiles) -> tuple[Ints, dict[str, pa.Table]]:
        if not scope.touches(part):
            return np.zeros(len(scope.ids[part.number]), np.int64), {}
        uses = Uses(part, scope, UNITS[options.unit or "word"], options.keep_stop_words)
        return uses.words(), pieces(uses)

    with database() as db:
        sizes = []
        for words, tables in each_part(corpus, read):
            sizes.append(words)
            for name, piece in tables.items():
                db.add(name, piece, "SELECT *, count(*) AS uses FROM piece GROUP BY ALL")
        columns = {"doc": np.arange(len(documents)), "side": sides.astype(np.int32), "words": np.concatenate(sizes)}
        db.add("documents", pa.table(columns).filter(documents))
        yield db
