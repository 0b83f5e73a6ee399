"""What users can set about reading."""

from __future__ import annotations

import codecs
from dataclasses import dataclass, fields

from lemmend.errors import UsageError


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    max_document_tokens: int = 10_000_000
    max_document_bytes: int = 1_000_000_000
    max_token_characters: int = 250_000
    max_unpacked_bytes: int = 50_000_000_000

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise UsageError(f"{self.encoding!r} is no known encoding; try utf-8, cp1252 or utf-16") from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
        for limit in fields(self):
            if limit.name.startswith("max_") and getattr(self, limit.name) < 1:
                raise UsageError(f"{limit.name} must be at least 1")
