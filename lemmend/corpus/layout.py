"""The names of an export's files, and where a corpus's folder keeps its exports."""

from __future__ import annotations

from pathlib import Path

FORMAT_VERSION = 3

MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"
REPORT = "report.html"
CORRECTIONS = "corrections.csv"
EXPORTS = "exports"
RELEASES = "releases"

# Part N of each of these holds the same documents.
DOCUMENT_TABLES = ("documents", "tokens", "sentences", "edits", "suggestions", "references")


def export_folders(corpus: Path) -> list[Path]:
    """Oldest first; also those of which only a user's own files are left."""
    folders = [path for path in (corpus / EXPORTS).glob("*") if path.name.isdecimal() and not path.is_symlink()]
    return sorted(folders, key=lambda path: int(path.name))


def current_export(corpus: Path) -> Path | None:
    """The last good export. An export gets its number only when whole, so this is the highest."""
    return next((path for path in reversed(export_folders(corpus)) if (path / MANIFEST).is_file()), None)
