"""What the report says about the corpus: its shape, its odd documents and its subjects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.export.report_plots import histogram, rounded
from lemmend.tasks.export.report_tables import Tables
from lemmend.tasks.features.groups import Floats
from lemmend.text.arrays import encoded, numbers
from lemmend.text.shard import UPOS

TOP = 15
LISTED = 25
# Iglewicz and Hoaglin's cut-off is 3.5, which marks too many of these skewed measures.
OUTLYING = 5
FEWEST_TO_COMPARE = 8


@dataclass(frozen=True)
class Measure:
    column: str
    title: str
    # The least distance from the median that is worth a curator's time; in powers of ten if logarithmic.
    notable: float
    scale: int = 1
    logarithmic: bool = False
    low_is_fine: bool = False


MEASURES = (
    Measure("token_count", "Tokens", 1, logarithmic=True),
    Measure("sentence_length_mean", "Words a sentence", 10),
    Measure("flesch_kincaid_grade", "Flesch-Kincaid grade", 6),
    Measure("mtld", "Lexical diversity (MTLD)", 50),
    Measure("edits_per_thousand_tokens", "Edits per 1,000 tokens", 50, low_is_fine=True),
    Measure("unknown_word_rate", "Unknown words, %", 3, scale=100, low_is_fine=True),
    Measure("debris_share", "Tokens in debris, %", 15, scale=100, low_is_fine=True),
    Measure("repetition_rate", "Repeated text, %", 15, scale=100, low_is_fine=True),
)
_SHARES = [f"{tag.lower()}_share" for tag in UPOS]
_FACTS = ["doc_id", "language", "source_text_use", "prose_token_count"]


def summarise(tables: Tables) -> dict[str, Any]:
    documents = tables.arrow("documents", [*_FACTS, *(measure.column for measure in MEASURES), *_SHARES])
    values = {measure: _floats(documents[measure.column]) * measure.scale for measure in MEASURES}
    plots = [histogram(measure.title, found, logarithmic=measure.logarithmic) for measure, found in values.items()]
    prose = _floats(documents["prose_token_count"])
    tags = [round(np.nansum(_floats(documents[share]) * prose)) for share in _SHARES]
    oddities = {
        "not in English, so without English repairs": pc.not_equal(documents["language"], "en"),
        "without any prose": prose == 0,
        "with a source text that does not match the table": pc.equal(documents["source_text_use"], "mismatch"),
    }
    duplicates = tables.arrow("duplicates", ["doc_id", "duplicate_of", "kind", "similarity"])
    return {
        "prose_tokens": int(prose.sum()),
        "plots": [plot for plot in plots if plot],
        "tags": sorted(((tag, n) for tag, n in zip(UPOS, tags, strict=True) if n), key=lambda pair: -pair[1])[:TOP],
        "outliers": _outliers(documents["doc_id"], values),
        "oddities": {
            what: {"count": len(ids), "first": ids[:LISTED].to_pylist()}
            for what, mask in oddities.items()
            if len(ids := documents["doc_id"].filter(mask))
        },
        "duplicates": {"count": len(duplicates), "first": duplicates[:LISTED].to_pylist()},
        "lemmas": _top(map(_lemma_counts, tables.each("vocabulary", ["lemma", "pos", "prose_count", "stop"]))),
        "terms": _top(tables.each("terms", ["term", "count"])),
        **_keywords(tables),
    }


def _floats(column: pa.ChunkedArray) -> Floats:
    return numbers(column.cast(pa.float64()))


def _outliers(doc_ids: pa.ChunkedArray, values: dict[Measure, Floats]) -> dict[str, Any]:
    """Documents many robust deviations from the median, farthest first, each with its farthest measure."""
    distances = np.zeros((len(values), len(doc_ids)))
    for row, (measure, found) in zip(distances, values.items(), strict=True):
        scaled = np.log10(np.maximum(found, 1)) if measure.logarithmic else found
        if np.count_nonzero(~np.isnan(scaled)) >= FEWEST_TO_COMPARE:
            offsets = scaled - np.nanmedian(scaled)
            deviation = max(1.4826 * np.nanmedian(abs(offsets)), measure.notable / OUTLYING)
            row[:] = np.nan_to_num(offsets if measure.low_is_fine else abs(offsets)) / deviation
    farthest = distances.max(axis=0)
    outlying = np.flatnonzero(farthest > OUTLYING)
    rows = []
    for document in outlying[np.argsort(-farthest[outlying], kind="stable")[:LISTED]].tolist():
        measure = MEASURES[distances[:, document].argmax()]
        found = values[measure]
        rows.append((doc_ids[document].as_py(), measure.title, rounded(found[document]), rounded(np.nanmedian(found))))
    return {"count": len(outlying), "first": rows, "judged": len(doc_ids) >= FEWEST_TO_COMPARE}


def _lemma_counts(vocabulary: pa.Table) -> pa.Table:
    nouns = pc.and_not(pc.is_in(vocabulary["pos"], pa.array(["NOUN", "PROPN"])), vocabulary["stop"])
    return _summed(vocabulary.filter(nouns).select(["lemma", "prose_count"]))


def _summed(table: pa.Table) -> pa.Table:
    """The second column's sum for each value of the first."""
    label, count = table.column_names
    return table.group_by(label, use_threads=False).aggregate([(count, "sum")])


def _top(pieces: Iterable[pa.Table]) -> list[tuple[str, float]]:
    """The labels with the highest counts, from tables of those two columns."""
    rows: list[tuple[str, float]] = []
    for piece in filter(len, pieces):
        label, count = piece.column_names
        best = piece.take(pc.select_k_unstable(piece, TOP, [(count, "descending"), (label, "ascending")]))
        rows += zip(best[label].to_pylist(), best[count].to_pylist(), strict=True)
    return sorted((row for row in rows if row[1]), key=lambda row: (-row[1], row[0]))[:TOP]


def _keywords(tables: Tables) -> dict[str, Any]:
    """From each document's first ten keywords: the lemmas with the most tf-idf in all, and the first few lists."""
    sums: list[pa.Table] = []
    first: dict[str, list[str]] = {}
    for piece in tables.each("keywords", ["doc_id", "lemma", "tf_idf", "tf_idf_rank"], coded=True):
        piece = piece.filter(pc.less_equal(piece["tf_idf_rank"], 10))
        codes, lemmas = encoded(piece["lemma"])
        weights = np.bincount(codes, numbers(piece["tf_idf"]), len(lemmas)).astype(float)
        sums.append(pa.table({"lemma": lemmas, "tf_idf": weights}))
        if not first:
            for row in piece[: 10 * TOP].to_pylist():
                first.setdefault(row["doc_id"], []).append(row["lemma"])
    keywords = _top([_summed(pa.concat_tables(sums))])
    return {"keywords": keywords, "first_keywords": list(first.items())[:TOP]}
