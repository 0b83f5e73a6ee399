"""Whether two exports hold the same values, whatever bytes the Parquet writer chose for them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lemmend.corpus.reader import Corpus
from lemmend.corpus.verification import Findings


@dataclass(frozen=True)
class TableFindings(Findings):
    # Files with the same values in other bytes, as another version of Arrow writes them. That is no fault.
    other_bytes: list[str]


def check_tables(recorded: Corpus, fresh: Corpus) -> TableFindings:
    """File by file. Tables and columns that only a later format has are no difference."""
    later = fresh.manifest["format_version"] > recorded.manifest["format_version"]
    old, new = recorded.manifest["files"], fresh.manifest["files"]
    differing = [name for name in old if name in new and old[name]["sha256"] != new[name]["sha256"]]
    same = {name for name in differing if _same_values(recorded.file(name), fresh.file(name), later)}
    extra = [name for name in new if name not in old and (not later or name.partition("/")[0] in recorded.tables)]
    changed = [name for name in differing if name not in same]
    return TableFindings(len(old), changed, sorted(old.keys() - new.keys()), sorted(extra), sorted(same))


def _same_values(recorded: Path, fresh: Path, may_have_more_columns: bool) -> bool:
    with pq.ParquetFile(recorded) as old, pq.ParquetFile(fresh) as new:
        names, fresh_names = set(old.schema_arrow.names), set(new.schema_arrow.names)
        if old.metadata.num_rows != new.metadata.num_rows:
            return False
        if not (names <= fresh_names if may_have_more_columns else names == fresh_names):
            return False
        return not any(pc.any(unequal(old.read([name])[0], new.read([name])[0])).as_py() for name in names)


def unequal(old: pa.ChunkedArray, new: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """For each row, whether the values differ. Null equals null, and NaN equals NaN."""
    if old.equals(new):
        return pa.repeat(False, len(new))
    if old.type != new.type or pa.types.is_nested(new.type):
        return pa.array([one != other for one, other in zip(old.to_pylist(), new.to_pylist(), strict=True)], pa.bool_())
    differs = pc.not_equal(old, new)
    if pa.types.is_floating(new.type):
        differs = pc.and_not(differs, pc.and_(pc.is_nan(old), pc.is_nan(new)))
    return pc.coalesce(differs, pc.xor(old.is_null(), new.is_null()))
