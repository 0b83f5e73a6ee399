"""How a run differs from the last good export. This bears on what passes a gate, never on a document's tables."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.tally import integers
from lemmend.tasks.run.plan import Plan
from lemmend.text.shard import UPOS

# A mean over fewer tokens moves with every edit.
LEAST_TOKENS = 2_000


def with_rows_lost(metrics: pa.Table, plan: Plan) -> pa.Table:
    """The validate gate's metrics, with the share of its rows that each document has lost."""
    accepted = {} if plan.job.allow_shrink else plan.accepted_rows
    then = np.array([accepted.get(doc_id, 0) for doc_id in metrics["doc_id"].to_pylist()])
    lost = np.maximum(then - integers(metrics["input_rows"]), 0) / np.maximum(then, 1)
    return metrics.append_column("rows_lost_share", pa.array(lost.round(4)))


def profile(documents: pa.Table) -> dict[str, float]:
    """The corpus as a whole, from the features gate's metrics."""

    def mean(column: str, weight: str) -> float:
        weights = integers(documents[weight]) * np.asarray(documents[column].is_valid())
        return round(float(integers(documents[column]) @ weights / max(weights.sum(), 1)), 5)

    tokens = int(integers(documents["token_count"]).sum())
    return {
        "documents": len(documents),
        "tokens": tokens,
        "unknown_share": mean("unknown_word_rate", "prose_word_count"),
        "debris_share": mean("debris_share", "token_count"),
        "prose_share": round(int(integers(documents["prose_token_count"]).sum()) / max(tokens, 1), 5),
        "sentence_length": mean("sentence_length_mean", "prose_sentence_count"),
        "english_share": round(pc.mean(pc.equal(documents["language"], "en")).as_py() or 0, 5),
        **{f"tag_{tag}": mean(f"{tag.lower()}_share", "prose_token_count") for tag in UPOS},
    }


def with_shifts(metrics: pa.Table, now: Mapping[str, float], then: Mapping[str, float]) -> pa.Table:
    """The features gate's metrics, with each shift of the whole corpus as a column of one value."""
    if min(now["tokens"], then.get("tokens", 0)) < LEAST_TOKENS:
        then = now
    shifts = {
        "size_shift": now["tokens"] / max(then["tokens"], 1) - 1 if then is not now else 0.0,
        "unknown_shift": now["unknown_share"] - then["unknown_share"],
        "prose_shift": now["prose_share"] - then["prose_share"],
        "english_shift": now["english_share"] - then["english_share"],
        "length_shift": (now["sentence_length"] - then["sentence_length"]) / max(then["sentence_length"], 1),
        # The share of tokens that would need another tag for the two mixes to be the same.
        "tag_shift": sum(abs(now[f"tag_{tag}"] - then[f"tag_{tag}"]) for tag in UPOS) / 2,
    }
    for name, shift in shifts.items():
        metrics = metrics.append_column(name, pa.array(np.full(len(metrics), round(shift, 4))))
    return metrics
