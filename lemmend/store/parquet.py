"""Tables to Parquet and back.

Text columns are dictionaries in memory and on disk, but each file declares them as plain strings: otherwise pandas
and Polars would give categories, which differ from file to file.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.text.arrays import encoded, numbers, offsets, run_starts, whole

DICTIONARY_COLUMNS = b"lemmend:dictionary_columns"
PAGE_ROWS = 1 << 18


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The type with no dictionary in it, and with Arrow's own names for nested fields."""
    if pa.types.is_dictionary(kind):
        return kind.value_type
    if pa.types.is_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(kind.value_type, kind.list_size)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, plain_type(field.type)) for field in kind])
    return kind


def plain_table(table: pa.Table) -> pa.Table:
    return table.cast(pa.schema([(field.name, plain_type(field.type)) for field in table.schema]))


def write_table(table: pa.Table, path: Path, descriptions: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Gives the file's hash, bytes and rows.

    With `descriptions` the file is fit to export: it is small, and its bytes depend on its rows alone. Without, it is
    quick to write.
    """
    final = descriptions is not None
    columns = {name: _stored(whole(table[name]), final) for name in table.column_names}
    schema = pa.schema([(name, column.type, final or column.null_count > 0) for name, column in columns.items()])
    notes = {name: {"description": text} for name, text in (descriptions or {}).items()}
    declared = pa.schema([pa.field(f.name, plain_type(f.type), metadata=notes.get(f.name)) for f in schema])
    leaves = dict(leaf for field in schema for leaf in _leaves(field.name, field.type))
    coded = [name for name, kind in leaves.items() if pa.types.is_dictionary(kind)]
    deltas = [name for name, kind in leaves.items() if pa.types.is_integer(kind) and (final or name == "source_row")]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd" if final else {name: "none" if name in coded else "lz4" for name in leaves},
        use_dictionary=coded,
        column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED"),
        write_statistics=["doc_id"] if final else False,
        write_batch_size=65_536,
        max_rows_per_page=PAGE_ROWS,
        store_schema=False,
    ) as writer:
        writer.write_table(pa.table(list(columns.values()), schema=schema))
        writer.add_key_value_metadata({DICTIONARY_COLUMNS: json.dumps(coded)})
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(declared.serialize().to_pybytes())})
    content = sink.getvalue()
    path.write_bytes(content)
    return {"sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content), "rows": len(table)}


def read_table(path: Path) -> pa.Table:
    """The table as it was written."""
    content = pa.py_buffer(path.read_bytes())
    metadata = pq.read_metadata(pa.BufferReader(content))
    dictionaries = json.loads(metadata.metadata[DICTIONARY_COLUMNS])
    file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=dictionaries, pre_buffer=False)
    table = file.read(use_threads=False)
    return pa.table([whole(column) for column in table.columns], table.column_names)


def _stored(array: pa.Array, final: bool) -> pa.Array:
    if pa.types.is_list(array.type) and pa.types.is_struct(array.type.value_type):
        fields = [_stored(field, final) for field in array.flatten().flatten()]
        records = pa.StructArray.from_arrays(fields, array.type.value_type.names)
        return pa.ListArray.from_arrays(offsets(numbers(array.value_lengths())), records)
    if not pa.types.is_dictionary(array.type):
        return array
    if not final:
        return array
    codes, strings = encoded(array)
    places, distinct = encoded(strings)
    if len(distinct) < len(strings):
        codes = np.append(places, [-1]).take(codes)
    # The strings go in order of first use, so that the bytes do not depend on how the codes came about.
    heads = codes[run_starts(codes)]
    first = np.full(len(distinct) + 1, len(heads), np.int32)
    np.minimum.at(first, heads, np.arange(len(heads), dtype=np.int32))
    used = np.flatnonzero(first[:-1] < len(heads))
    used = used[np.argsort(first[used])]
    renumbered = np.zeros(len(first), np.int32)
    renumbered[used] = np.arange(len(used))
    indices = pa.array(renumbered.take(codes), mask=codes < 0 if array.null_count else None)
    return pa.DictionaryArray.from_arrays(indices, distinct.take(used), safe=False)


def _leaves(name: str, kind: pa.DataType) -> Iterator[tuple[str, pa.DataType]]:
    """Parquet's path and type for each plain column."""
    if pa.types.is_list(kind):
        yield from _leaves(f"{name}.list.element", kind.value_type)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{name}.{field.name}", field.type)
    else:
        yield name, kind
