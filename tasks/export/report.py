"""The report: one offline page from which a curator can decide whether to publish."""

from __future__ import annotations

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lemmend.tasks.export.report_corpus import summarise
from lemmend.tasks.export.report_repairs import examples
from lemmend.tasks.export.report_tables import Tables
from lemmend.terminal import printable
from lemmend.text.catalogue import reasons

# These two keep the page small whatever the corpus holds.
LISTED = 200
LONGEST_TEXT = 400


def write_report(target: Path, manifest: dict[str, Any], tables: Path | None) -> None:
    """`tables` is the folder of the manifest's files, or None for a halted run."""
    context: dict[str, Any] = {"corpus": None}
    if tables is not None:
        files = Tables(tables, manifest["files"])
        rules = {repair["rule"] for repair in manifest["repairs"]}
        context = {"corpus": summarise(files), "examples": examples(files, rules), "reasons": reasons()}
    causes = Counter((refusal["stage"], refusal["check"]) for refusal in manifest["quarantine"])
    page = _template().render(run=manifest, causes=causes.most_common(), listed=LISTED, **context)
    target.write_bytes(page.encode())


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")


def _shown(value: object) -> object:
    """Every value passes through here on its way to the page, and is escaped afterwards."""
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value[:LONGEST_TEXT]) + "…" * (len(value) > LONGEST_TEXT)
    return value
