"""A release described for others: a dataset card for people, and Croissant metadata for programs."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.corpus import Corpus
from lemmend.terminal import printable

ROWS = {
    "tokens": "One row for each repaired token.",
    "sentences": "One row for each sentence, with its text, zone, section and features.",
    "documents": "One row for each document, with its metadata and features.",
    "edits": "One row for each change that a rule made.",
    "vocabulary": "One row for each lemma and part of speech.",
    "keywords": "One row for each document and keyword.",
    "terms": "One row for each recurring noun phrase.",
    "abbreviations": "One row for each abbreviation that a document defines.",
    "duplicates": "One row for each document that repeats an earlier one.",
}

_CROISSANT_TERMS = (
    "citeAs", "column", "equivalentProperty", "extract", "field", "fileProperty", "fileObject", "fileSet", "format",
    "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex",
    "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform",
)  # fmt: skip
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS},
}
_DATA_TYPES = {
    pa.types.is_boolean: "sc:Boolean",
    pa.types.is_integer: "sc:Integer",
    pa.types.is_floating: "sc:Float",
    pa.types.is_string: "sc:Text",
}


def dataset_card(corpus: Corpus) -> str:
    """Markdown, under the YAML header by which Hugging Face `datasets` finds the tables."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": _markdown_text, "number": "{:,}".format}
    schemas = {table: _schema(corpus, table) for table in corpus.tables}
    return environment.get_template("card.md").render(
        run=corpus.manifest,
        release=corpus.manifest["release"],
        summary=_summary(corpus),
        rows=ROWS,
        columns={table: [(field.name, _meaning(field)) for field in schema] for table, schema in schemas.items()},
    )


def croissant(corpus: Corpus) -> dict[str, Any]:
    """Croissant 1.0. Its loader cannot read nested Parquet columns, so those are left out."""
    release = corpus.manifest["release"]
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": corpus.manifest["corpus"],
        "description": _summary(corpus),
        "version": release["version"],
        "datePublished": release["created"],
        **({"license": release["license"]} if release["license"] else {}),
        "distribution": [
            {
                "@type": "cr:FileSet",
                "@id": f"{table}-files",
                "encodingFormat": "application/x-parquet",
                "includes": f"{table}/*.parquet",
            }
            for table in corpus.tables
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": table,
                "name": table,
                "description": ROWS.get(table, ""),
                "field": [
                    _field(table, field) for field in _schema(corpus, table) if not pa.types.is_nested(field.type)
                ],
            }
            for table in corpus.tables
        ],
    }


def _field(table: str, field: pa.Field) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"{table}/{field.name}",
        "name": field.name,
        "description": _meaning(field),
        "dataType": next((name for fits, name in _DATA_TYPES.items() if fits(field.type)), "sc:Text"),
        "source": {"fileSet": {"@id": f"{table}-files"}, "extract": {"column": field.name}},
    }


def _schema(corpus: Corpus, table: str) -> pa.Schema:
    return pq.read_schema(corpus.files(table)[0])


def _meaning(field: pa.Field) -> str:
    return str((field.metadata or {}).get(b"description", b"").decode())


def _summary(corpus: Corpus) -> str:
    sizes = ", ".join(
        f"{table}: {corpus.manifest['tables'][table]:,}" for table in ("documents", "sentences", "tokens")
    )
    return (
        corpus.manifest["release"]["description"] or f"A tagged and lemmatised corpus, repaired by lemmend ({sizes})."
    )


def _markdown_text(text: object) -> str:
    """The text, with nothing left in it that Markdown would take for markup or a link."""
    return re.sub(r"[\\`*_\[\]<>|&#~!$@]|:(?=/)|(?<=www)\.", r"\\\g<0>", printable(str(text)))
