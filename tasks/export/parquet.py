"""Tables to Parquet and back.

Text columns are dictionaries in memory and on disk, but each file declares them as plain strings: otherwise pandas
and Polars would give categories, which differ from file to file.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.tasks.arrays import dictionary, encoded, whole

DICTIONARY_COLUMNS = b"lemmend:dictionary_columns"


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The type with no dictionary in it, and with Arrow's own names for nested fields."""
    if pa.types.is_dictionary(kind):
        return kind.value_type
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, kind.item_type)
    if pa.types.is_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(kind.value_type, kind.list_size)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, plain_type(field.type)) for field in kind])
    return kind


def plain_table(table: pa.Table) -> pa.Table:
    return table.cast(pa.schema([(field.name, plain_type(field.type)) for field in table.schema]))


def write_table(table: pa.Table, path: Path, descriptions: Mapping[str, str] | None = None) -> None:
    """With `descriptions` the file is fit to export: it is small, and its bytes depend on its rows alone."""
    final = descriptions is not None
    table = pa.table([_stored(whole(column), final) for column in table.columns], table.column_names)
    notes = {name: {"description": text} for name, text in (descriptions or {}).items()}
    declared = pa.schema([pa.field(f.name, plain_type(f.type), metadata=notes.get(f.name)) for f in table.schema])
    dictionaries = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    leaves = dict(leaf for field in table.schema for leaf in _leaves(field.name, field.type))
    nested_text = [name for name, kind in leaves.items() if "." in name and pa.types.is_string(kind)]
    with pq.ParquetWriter(
        path,
        table.schema,
        compression="zstd" if final else "lz4",
        use_dictionary=dictionaries + nested_text,
        column_encoding={name: "DELTA_BINARY_PACKED" for name, kind in leaves.items() if pa.types.is_integer(kind)},
        write_statistics=["doc_id"] if final else False,
        write_batch_size=16_384,
        store_schema=False,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({DICTIONARY_COLUMNS: json.dumps(dictionaries)})
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(declared.serialize().to_pybytes())})


def read_table(path: Path) -> pa.Table:
    """The table as it was written, but that text nested in lists is plain."""
    metadata = pq.read_metadata(path)
    dictionaries = json.loads(metadata.metadata[DICTIONARY_COLUMNS])
    with pq.ParquetFile(path, metadata=metadata, read_dictionary=dictionaries, pre_buffer=False) as file:
        table = file.read(use_threads=False)
    return pa.table([whole(column) for column in table.columns], table.column_names)


def _stored(array: pa.Array, final: bool) -> pa.Array:
    if not pa.types.is_dictionary(array.type):
        return array.cast(plain_type(array.type))
    if not final:
        return array
    codes, strings = encoded(array)
    places, distinct = encoded(strings)
    if len(distinct) < len(strings):
        codes = np.append(places, -1).take(codes)
    return dictionary(codes, distinct)


def _leaves(name: str, kind: pa.DataType) -> Iterator[tuple[str, pa.DataType]]:
    """Parquet's path and type for each plain column."""
    if pa.types.is_list(kind):
        yield from _leaves(f"{name}.list.element", kind.value_type)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{name}.{field.name}", field.type)
    else:
        yield name, kind
