"""What changed between two exports, and why. Only the manifests, the documents tables and a few samples are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.equality import unequal
from lemmend.corpus.reader import Corpus
from lemmend.settings import Settings

_SAMPLES_A_DOCUMENT = 2
_SENTENCES_COMPARED = 100

# What a differing column of the documents table stands for. Any other is a feature.
_ASPECTS = {
    "source_sha256": "input",
    "input_rows": "input",
    "text_sha256": "text",
    "annotation_digest": "annotation",
    "edit_count": "edits",
    "corrections": "corrections",
    **dict.fromkeys(("author", "title", "date", "metadata"), "metadata"),
}
_WORD_LISTS = ("repair.protect", "repair.lemmas", "repair.joins", "features.stop_words")

Manifest = dict[str, Any]


def compare(old: Corpus, new: Corpus, samples: int = 3) -> dict[str, Any]:
    """The differences, ready for JSON. docs/releases.md describes the keys."""
    before, after = old.manifest, new.manifest
    settings = _differences(_settings(before), _settings(after))
    code = _differences(_code(before), _code(after))
    added, removed, aspects, common = _compare_documents(old.arrow("documents"), new.arrow("documents"))
    causes = {found: _causes(found, settings, code) for found in set(aspects.values())}
    changed = [{"doc_id": name, "what": list(found), "causes": causes[found]} for name, found in aspects.items()]
    documents = {"added": _absences(added, before), "removed": _absences(removed, after), "changed": changed}
    tables = {
        table: {"before": before["tables"].get(table), "after": after["tables"].get(table)}
        for table in {**before["tables"], **after["tables"]}
        if _hashes(before, table) != _hashes(after, table)
    }
    tally = Counter(cause for rows in documents.values() for row in rows for cause in row["causes"])
    return {
        "identical": not tables,
        "documents": {**documents, "unchanged": common - len(changed)},
        "causes": dict(tally.most_common()),
        "settings": settings,
        "code": code,
        "tables": tables,
        "columns": _columns(old, new, [table for table in tables if table in old.tables and table in new.tables]),
        "samples": _samples(old, new, aspects, samples),
    }


def without_old_text(comparison: dict[str, Any]) -> dict[str, Any]:
    """For a release, which must not repeat what was taken out since the last one: it may have been redacted.

    Old text stands in the samples, in the reason why a document was in quarantine, and in the settings' word lists.
    """
    added = [{"doc_id": row["doc_id"], "causes": row["causes"]} for row in comparison["documents"]["added"]]
    settings = {}
    for name, change in comparison["settings"].items():
        words = next((setting for setting in _WORD_LISTS if f"{name}.".startswith(f"{setting}.")), None)
        settings[words or name] = {} if words else change
    return comparison | {"documents": comparison["documents"] | {"added": added}, "settings": settings, "samples": []}


def _settings(manifest: Manifest) -> dict[str, Any]:
    """A setting that an earlier version lacked counts as its default. Corrections show in the documents table."""
    settings = {**manifest["settings"]}
    for section, defaults in Settings().recorded().items():
        recorded = settings.get(section, defaults)
        settings[section] = defaults | recorded if isinstance(defaults, dict) else recorded
    settings["repair"].pop("corrections", None)
    return settings


def _columns(old: Corpus, new: Corpus, tables: list[str]) -> dict[str, list[str]]:
    """Those that one side lacks, as `table.column`: from a later format, or from a plug-in."""
    before, after = ([f"{table}.{name}" for table in tables for name in one.schema(table).names] for one in (old, new))
    return {
        "added": [name for name in after if name not in before],
        "removed": [name for name in before if name not in after],
    }


def _code(manifest: Manifest) -> dict[str, Any]:
    stages = {stage: hashes["code"] for stage, hashes in manifest["stages"].items()}
    return {
        "format": manifest["format_version"],
        **manifest["code"],
        "stages": stages,
        "plugins": manifest.get("plugins", {}),
        "dependencies": manifest["dependencies"],
    }


def _differences(before: dict[str, Any], after: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The values that differ, by dotted name."""
    found: dict[str, dict[str, Any]] = {}
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            found |= {f"{name}.{inner}": change for inner, change in _differences(old, new).items()}
        elif old != new:
            found[name] = {"before": old, "after": new}
    return found


def _hashes(manifest: Manifest, table: str) -> list[str]:
    return [file["sha256"] for name, file in manifest["files"].items() if name.startswith(f"{table}/")]


def _compare_documents(old: pa.Table, new: pa.Table) -> tuple[list[str], list[str], dict[str, tuple[str, ...]], int]:
    """Added ids, removed ids, what differs in each changed document, and how many documents both have."""
    kept, carried = pc.is_in(old["doc_id"], new["doc_id"]), pc.is_in(new["doc_id"], old["doc_id"])
    added, removed = new["doc_id"].filter(pc.invert(carried)), old["doc_id"].filter(pc.invert(kept))
    # Both are in order of id, so what is left lines up.
    old, new = old.filter(kept), new.filter(carried)
    masks: dict[str, pa.ChunkedArray] = {}
    for name in (name for name in new.column_names if name in old.column_names and not old[name].equals(new[name])):
        aspect, mask = _ASPECTS.get(name, "features"), unequal(old[name], new[name])
        masks[aspect] = pc.or_(masks[aspect], mask) if aspect in masks else mask
    aspects: dict[str, tuple[str, ...]] = {}
    for aspect in dict.fromkeys([*_ASPECTS.values(), "features"]):
        for doc_id in new["doc_id"].filter(masks[aspect]).to_pylist() if aspect in masks else ():
            aspects[doc_id] = (*aspects.get(doc_id, ()), aspect)
    return added.to_pylist(), removed.to_pylist(), dict(sorted(aspects.items())), len(new)


def _causes(aspects: tuple[str, ...], settings: dict[str, Any], code: dict[str, Any]) -> list[str]:
    """Everything that changed and can account for these aspects. A change to the features cannot alter the text."""
    repaired = not set(aspects) <= {"input", "features"}
    stages = ["validate", "clean", "sentences", *([] if repaired else ["features"])]
    bearing = [name for name in settings if not (repaired and name.startswith("features."))]
    beyond_input = aspects != ("input",)
    suspects = {
        "input": "input" in aspects,
        "corrections": "corrections" in aspects,
        "settings": beyond_input and bool(bearing),
        "code": beyond_input and any(f"stages.{stage}" in code for stage in stages),
    }
    return [cause for cause, holds in suspects.items() if holds] or ["code" if code else "unknown"]


def _absences(doc_ids: list[str], lacking: Manifest) -> list[dict[str, Any]]:
    """Why the other export lacks each document: it was in quarantine, a filter left it out, or the input lacked it."""
    why = {
        entry["doc_id"]: {"causes": [cause], "reason": entry[key]}
        for listed, cause, key in (("quarantine", "quarantine", "reason"), ("filtered", "filter", "check"))
        for entry in lacking.get(listed, [])
    }
    return [{"doc_id": name, **why.get(name, {"causes": ["input"]})} for name in doc_ids]


def _samples(old: Corpus, new: Corpus, aspects: dict[str, tuple[str, ...]], limit: int) -> list[dict[str, Any]]:
    reworded = [name for name, found in aspects.items() if "text" in found]
    annotated = [name for name, found in aspects.items() if "annotation" in found and "text" not in found]
    samples = []
    for doc_id in (reworded + annotated)[:limit]:
        if "text" in aspects[doc_id]:
            before, after = (corpus.arrow("sentences", ["text"], doc_id)["text"].to_pylist() for corpus in (old, new))
            changes = _changed_sentences(before, after)
        else:
            changes = _changed_annotation(old, new, doc_id)
        for place, was, now in islice(changes, _SAMPLES_A_DOCUMENT):
            samples.append({"doc_id": doc_id, "sentence_id": place + 1, "before": was, "after": now})
    return samples


def first_difference(before: Sequence[str], after: Sequence[str]) -> int:
    places = (place for place, (was, now) in enumerate(zip(before, after, strict=False)) if was != now)
    return next(places, min(len(before), len(after)))


def _changed_sentences(before: list[str], after: list[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """(place in `after`, sentences before, sentences after) for the first differences."""
    start = first_difference(before, after)
    before, after = (sentences[start : start + _SENTENCES_COMPARED] for sentences in (before, after))
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        # One insertion also pushes a sentence out of the window, which is no difference.
        cut_off = (old_start or new_start) and _SENTENCES_COMPARED in (old_end, new_end)
        if kind != "equal" and not cut_off:
            yield start + new_start, before[old_start:old_end][:3], after[new_start:new_end][:3]


def _changed_annotation(old: Corpus, new: Corpus, doc_id: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """The same text, so sentences pair up. Each is shown with those of its labels that differ."""
    for place, (was, now) in enumerate(zip(_annotated(old, doc_id), _annotated(new, doc_id), strict=False)):
        if was != now:
            yield place, [_against(was, now)], [_against(now, was)]


def _against(sentence: list[tuple[str, str]], other: list[tuple[str, str]]) -> str:
    """The sentence in plain words, but with the labels that the other lacks: `until dusk/evening/NOUN .`"""
    shared = {labelled for _, labelled in other}
    return " ".join(filter(None, (plain if labelled in shared else labelled for plain, labelled in sentence)))


def _annotated(corpus: Corpus, doc_id: str) -> Iterator[list[tuple[str, str]]]:
    """Each sentence as (plain, labelled) pieces."""
    places = corpus.arrow("sentences", ["zone", "section"], doc_id).to_pylist()
    tokens = corpus.arrow("tokens", ["sentence_id", "token", "lemma", "pos", "xpos"], doc_id)
    rows = (row for batch in tokens.to_batches(4096) for row in zip(*batch.to_pydict().values(), strict=True))
    for place, (_, sentence) in zip(places, groupby(rows, lambda row: row[0]), strict=False):
        heading = ": ".join(filter(None, place.values()))
        yield [("", f"[{heading}]"), *((row[1], "/".join(filter(None, row[1:]))) for row in sentence)]
