"""Publishing an export or a release at a URL, which then is laid out like the corpus's own folder.

SHA256SUMS goes up first, and claims a folder for this content. The manifest goes up last, and readers take no folder
without one. So a broken upload harms nobody, and the next attempt finishes it.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lemmend.corpus.checksums import read_checksums
from lemmend.corpus.layout import CHECKSUMS, EXPORTS, MANIFEST, RELEASES
from lemmend.corpus.location import latest, manifest_of, published_exports
from lemmend.corpus.reader import Corpus
from lemmend.corpus.remote import Remote
from lemmend.corpus.verification import check_files
from lemmend.errors import LemmendError, UsageError

_UPLOADS_AT_ONCE = 8


def destination(url: str, corpus: str) -> Remote:
    """Call it before long work too: it refuses a URL that is wrong, cannot be reached, or is another corpus's."""
    root = Remote.at(url)
    if not root.can_list:
        raise UsageError(f"{root} can only be read; publish to object storage, such as s3://bucket/{corpus}")
    if (root / MANIFEST).is_file():
        raise UsageError(f"{root} is an export or a release, which must stay as it is; name a folder for the corpus")
    if (newest := latest(root)) and (other := manifest_of(newest)["corpus"]) != corpus:
        raise UsageError(f"{root} holds the corpus {other}; give {corpus} a URL of its own")
    return root


def publish(folder: Path, url: str) -> str:
    """Upload an export or a release, unless it is there already, and give its URL."""
    corpus = Corpus(folder)
    folder, root = corpus.path, destination(url, corpus.manifest["corpus"])
    if damage := check_files(folder).damaged:
        raise LemmendError(f"{folder / damage[0]} is changed or missing, so nothing was published")
    checksums = (folder / CHECKSUMS).read_bytes()
    release = corpus.manifest.get("release")
    target = root / RELEASES / release["version"] if release else _export_folder(root, checksums)
    if _claim_on(target) not in (None, checksums):
        raise LemmendError(f"{target} holds another release, and a release never changes; choose a new version")
    if not (target / MANIFEST).is_file():
        try:
            _upload(folder, target, checksums)
        except LemmendError as error:
            raise LemmendError(
                f"The upload failed: {error}\nReaders see what they saw before. "
                f"To try again: lemmend publish {folder} {root}"
            ) from None
    return str(target)


def _export_folder(root: Remote, checksums: bytes) -> Remote:
    """Numbers are the destination's own, since local ones start again with each new artifacts folder."""
    last = next(iter(published_exports(root)), None)
    if last and _claim_on(last) == checksums:
        return last
    return root / EXPORTS / f"{int(last.name) + 1 if last else 1:06}"


def _claim_on(target: Remote) -> bytes | None:
    return (target / CHECKSUMS).read_bytes() if (target / CHECKSUMS).is_file() else None


def _upload(folder: Path, target: Remote, checksums: bytes) -> None:
    if _claim_on(target) != checksums:
        (target / CHECKSUMS).create(checksums)
    names = [name for name in read_checksums(folder) if name != MANIFEST]
    with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as threads:
        list(threads.map(lambda name: (target / name).upload(folder / name), names))
    (target / MANIFEST).upload(folder / MANIFEST)
