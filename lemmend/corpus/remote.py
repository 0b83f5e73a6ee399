"""A file or folder at a URL, through fsspec, with the part of `Path`'s interface that exports need."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import fsspec

from lemmend.errors import LemmendError, UsageError

# Two letters at least, since C:// is a drive.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
# A password (which may hold a slash, and is no port), a bare token, or a signed query.
_CREDENTIAL = re.compile(r"://[^/@:]*:(?!\d+/).*@|^(https?|s3a?)://[^/]*@|\?", re.IGNORECASE | re.DOTALL)
_SECRET_VARIABLE = re.compile(r"KEY|SECRET|TOKEN|PASSWORD")
# A shorter value, such as "1" or "true", is a switch and not a secret.
_SHORTEST_SECRET = 8
_S3_EXTRA = "it is the s3 extra; in lemmend's folder, run pip install '.[s3]'"


def is_url(place: object) -> bool:
    return isinstance(place, str) and bool(_URL.match(place))


@dataclass(frozen=True)
class Remote:
    """What is not there raises FileNotFoundError; any other failure is a LemmendError with no credential in it."""

    system: Any
    path: str
    url: str

    @classmethod
    def at(cls, url: str) -> Remote:
        """Checks the URL and that its library is installed, without a connection to an object store."""
        if is_url(url) and _CREDENTIAL.search(url):
            raise UsageError(
                "A URL cannot hold a password, a token or a query, since URLs are shown and logged. "
                "Put credentials in the environment, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        protocol = url.partition("://")[0] if is_url(url) else "file"
        try:
            fsspec.get_filesystem_class(protocol)
        except ImportError as error:
            way_on = _S3_EXTRA if protocol in ("s3", "s3a") else error
            raise UsageError(f"{protocol}:// URLs need a package that is not installed ({way_on})") from None
        except ValueError:
            raise UsageError(f"{protocol}:// is no kind of URL that fsspec knows") from None
        with failures_named(url):
            # Nothing is remembered, so that a process that lives long sees each new export.
            system, path = fsspec.url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
        return cls(system, path.rstrip("/"), url.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> Remote:
        return Remote(self.system, f"{self.path}/{name}", f"{self.url}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def can_list(self) -> bool:
        return not self.url.startswith(("http://", "https://"))

    def is_file(self) -> bool:
        # fsspec's own `isfile` says no when access is denied, too.
        with suppress(FileNotFoundError), failures_named(self.url):
            return bool(self.system.info(self.path)["type"] == "file")
        return False

    def children(self) -> list[Remote]:
        with suppress(FileNotFoundError), failures_named(self.url):
            paths = self.system.ls(self.path, detail=False) if self.can_list else []
            return [self / path.rstrip("/").rpartition("/")[2] for path in paths if path.rstrip("/") != self.path]
        return []

    def file_names(self) -> list[str]:
        """Of all files below this folder. Some tools mark a folder by an empty object, which is no file."""
        with failures_named(self.url):
            return [path[len(self.path) + 1 :] for path in self.system.find(self.path) if not path.endswith("/")]

    def read_bytes(self) -> bytes:
        with failures_named(self.url):
            return bytes(self.system.cat_file(self.path))

    def open(self, mode: Literal["rb"]) -> io.BytesIO:
        return io.BytesIO(self.read_bytes())

    def create(self, content: bytes) -> None:
        """Write a small file, unless another writer has just done so."""
        with self._writing():
            self.system.pipe_file(self.path, content, mode="create")

    def upload(self, source: Path) -> None:
        """The file appears whole or not at all."""
        with self._writing():
            if self._is_object_store:
                self.system.put_file(str(source), self.path)
            else:
                self.system.put_file(str(source), f"{self.path}.partial")
                self.system.mv(f"{self.path}.partial", self.path)

    @property
    def _is_object_store(self) -> bool:
        """An object store has no folders to make, and shows an object only once it is whole."""
        return bool(self.system.async_impl)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with failures_named(self.url, passing=()):
            if not self._is_object_store:
                self.system.makedirs(self.path.rpartition("/")[0], exist_ok=True)
            yield


@contextmanager
def failures_named(url: str, passing: tuple[type[Exception], ...] = (FileNotFoundError,)) -> Iterator[None]:
    """Turns a library's error, unless it is one of `passing`, into a LemmendError with no credential in it."""
    try:
        yield
    except passing:
        raise
    except Exception as error:  # The libraries behind fsspec have no common base for their errors.
        raise LemmendError(f"{url}: {_without_secrets(str(error)) or type(error).__name__}") from None


def _without_secrets(message: str) -> str:
    """A library may quote its endpoint, or a header that it could not send."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            message = message.replace(value.strip(), "***")
    return re.sub(r"(?<=://)[^/\s]*@", "", message)
