"""A release described for others: a dataset card for people, and Croissant metadata for programs."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pyarrow as pa

from lemmend.corpus.layout import CORRECTIONS
from lemmend.corpus.licences import HUB_LICENCES, licence_url
from lemmend.corpus.reader import Corpus
from lemmend.terminal import printable

ROWS = {
    "tokens": "One row for each repaired token.",
    "sentences": "One row for each sentence, with its text, zone, section and features.",
    "documents": "One row for each document, with its metadata and features.",
    "edits": "One row for each change that a rule made.",
    "suggestions": "One row for each repair that was too doubtful to make.",
    "references": "One row for each entry in a document's list of references.",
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
    pa.types.is_date: "sc:Date",
    pa.types.is_timestamp: "sc:DateTime",
}
_LATEX = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}


def dataset_card(corpus: Corpus) -> str:
    """Markdown, under the YAML header by which Hugging Face `datasets` finds the tables."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": _markdown_text, "code": _markdown_code, "link": _link, "number": "{:,}".format}
    schemas = {table: corpus.schema(table) for table in corpus.tables}
    licence = corpus.manifest["release"]["license"] or "unknown"
    return environment.get_template("card.md").render(
        run=corpus.manifest,
        release=corpus.manifest["release"],
        summary=_summary(corpus),
        hub_licence=licence if licence in HUB_LICENCES else "other",
        licence_url=licence_url(licence),
        citation=map(printable, _citation(corpus).splitlines()),
        corrected=(corpus.location / CORRECTIONS).is_file(),
        data_files={table: files for table in corpus.tables if (files := _files_with_rows(corpus, table))},
        rows=ROWS,
        columns={table: [(field.name, _meaning(field)) for field in schema] for table, schema in schemas.items()},
    )


def croissant(corpus: Corpus) -> dict[str, Any]:
    """Croissant 1.0. Its loader cannot read nested Parquet columns, so those are left out."""
    release = corpus.manifest["release"]
    stated = {
        "url": release["url"],
        "creator": release["creator"] and {"@type": "sc:Organization", "name": release["creator"]},
        "license": licence_url(release["license"]),
    }
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": corpus.manifest["corpus"],
        "description": _summary(corpus),
        "version": release["version"],
        "datePublished": release["created"],
        **{key: value for key, value in stated.items() if value},
        "citeAs": _citation(corpus),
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
                "field": [_field(table, field) for field in corpus.schema(table) if not pa.types.is_nested(field.type)],
            }
            for table in corpus.tables
        ],
    }


def missing_details(release: dict[str, Any]) -> list[str]:
    """The settings of [release] that Croissant 1.0 requires, and that this release lacks."""
    stated = release | {"license": licence_url(release["license"])}
    return [key for key in ("url", "creator", "license") if not stated[key]]


def _citation(corpus: Corpus) -> str:
    """The user's own, or else BibTeX from what the release says of itself."""
    release, name = corpus.manifest["release"], corpus.manifest["corpus"]
    if release["citation"]:
        return str(release["citation"]).strip()
    fields = {
        # The inner braces keep an institution's name in one piece.
        "author": release["creator"] and f"{{{_latex_text(release['creator'])}}}",
        "title": _latex_text(name),
        "year": release["created"][:4],
        "note": f"Version {_latex_text(release['version'])}",
        "url": release["url"] and _link(release["url"]),
    }
    key = re.sub(r"[^A-Za-z0-9.]+", "-", f"{name}-{release['version']}")
    return ",\n".join([f"@misc{{{key}", *(f"  {field} = {{{text}}}" for field, text in fields.items() if text)]) + "\n}"


def _files_with_rows(corpus: Corpus, table: str) -> str | list[str]:
    """A pattern or a list. `datasets` fails on a Parquet file with no rows."""
    rows = {name: file["rows"] for name, file in corpus.manifest["files"].items() if name.startswith(f"{table}/")}
    return f"{table}/*.parquet" if all(rows.values()) else [name for name, count in rows.items() if count]


def _field(table: str, field: pa.Field) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"{table}/{field.name}",
        "name": field.name,
        "description": _meaning(field),
        "dataType": next((name for fits, name in _DATA_TYPES.items() if fits(field.type)), "sc:Text"),
        "source": {"fileSet": {"@id": f"{table}-files"}, "extract": {"column": field.name}},
    }


def _meaning(field: pa.Field) -> str:
    return str((field.metadata or {}).get(b"description", b"").decode())


def _summary(corpus: Corpus) -> str:
    sizes = ", ".join(
        f"{table}: {corpus.manifest['tables'][table]:,}" for table in ("documents", "sentences", "tokens")
    )
    return (
        corpus.manifest["release"]["description"] or f"A tagged and lemmatised corpus, repaired by lemmend ({sizes})."
    )


def _link(url: str) -> str:
    """With no character that could end it early, in Markdown or in BibTeX."""
    return quote(url, safe=":/?#&=%+@,;")


def _latex_text(text: str) -> str:
    return re.sub(r"[&%$#_{}~^\\]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), text)


def _markdown_code(name: str) -> str:
    """A plug-in may give its column or rule any name."""
    return f"`{name}`" if re.fullmatch(r"[\w-]+", name) else _markdown_text(name)


def _markdown_text(text: object) -> str:
    """The text, with nothing left in it that Markdown would take for markup or a link."""
    return re.sub(r"[\\`*_\[\]<>|&#~!$@]|:(?=/)|(?<=www)\.", r"\\\g<0>", printable(str(text)))
