"""The report: one offline page from which a curator can decide whether to publish."""

from __future__ import annotations

from collections import Counter
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lemmend.tasks.export.report_corpus import summarise
from lemmend.tasks.export.report_history import summarise_history
from lemmend.tasks.export.report_repairs import summarise_edits
from lemmend.tasks.export.report_tables import Tables
from lemmend.terminal import counted, printable
from lemmend.text.catalogue import UNKNOWN, reasons
from lemmend.text.rules import rules_of
from lemmend.text.sentences import annotation

# These two keep the page small whatever the corpus holds.
LISTED = 200
LONGEST_TEXT = 400
# With more than one likely wrong edit in so many tokens, the corpus needs a review before it is published.
TOKENS_A_WRONG_EDIT = 100
# No rule can get every capital of a lower-cased table right, and tags follow capitals. These count for no verdict.
_GUESSES = {rule.name for module in annotation.RULE_MODULES for rule in rules_of(module)}

# What a manifest of format 1 lacks.
_UNRECORDED = dict.fromkeys(("warnings", "filtered", "unfit_corrections", "profile", "changes", "history"), ())


def write_report(target: Path, manifest: dict[str, Any], tables: Path | None) -> None:
    """`tables` is the folder of the manifest's files, or None for a halted run."""
    run: dict[str, Any] = _UNRECORDED | manifest
    context: dict[str, Any] = {"corpus": None, "concerns": []}
    if tables is not None:
        export = Tables(tables, manifest)
        corpus, edits = summarise(export), summarise_edits(export)
        context = {"corpus": corpus, "edits": edits, "concerns": _concerns(run, corpus, edits)}
    for name in ("quarantine", "filtered"):
        context[f"{name}_causes"] = Counter((entry["stage"], entry["check"]) for entry in run[name]).most_common()
    page = _template().render(
        run=run, history=summarise_history(run), reasons=reasons(), unknown_rule=UNKNOWN, listed=LISTED, **context
    )
    target.write_bytes(page.encode())


def _concerns(run: dict[str, Any], corpus: dict[str, Any], edits: dict[str, Any]) -> list[tuple[str, str]]:
    """All that stands between an export and "ready to publish", but for quarantine, each with its section."""
    gone = run["changes"]["removed"] if run["changes"] else 0
    counts = [
        ("warnings", len(run["warnings"]), "warning", "from the gates"),
        ("unfit", len(run["unfit_corrections"]), "correction", "that could not be applied"),
        ("removals", edits["doubtful_removals"], "doubtful removal", "that nobody has reviewed"),
        ("changes", gone, "document", "gone since the last export"),
        ("outliers", corpus["outliers"]["count"], "document", "far from the others"),
        ("duplicates", corpus["duplicates"]["count"], "duplicate", "kept in the tables"),
    ]
    for number, (what, odd) in enumerate(corpus["oddities"].items(), 1):
        counts.append((f"oddity-{number}", odd["count"], "document", what))
    found = [(section, f"{counted(count, noun)} {rest}") for section, count, noun, rest in counts if count]
    if not run["settings"]["repair"]["mask_emails"]:
        found.append(("repairs", "E-mail addresses are not masked"))
    wrong = sum(own.likely_wrong for name, own in edits["rules"].items() if name not in _GUESSES)
    if edits["likely_wrong"] is None:
        found.append(("repairs", "The edits have no confidence, so the number of wrong ones is unknown"))
    elif wrong > max(run["tables"]["tokens"] / TOKENS_A_WRONG_EDIT, 1):
        found.append(("doubts", f"More than one likely wrong edit to words or breaks in {TOKENS_A_WRONG_EDIT} tokens"))
    return found


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        # The second has the style that the report shares with the review page.
        loader=jinja2.FileSystemLoader(
            [Path(__file__).parent / "templates", str(files("lemmend.corpus") / "templates")]
        ),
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
