"""Reading an export or a release."""

from lemmend.corpus.layout import DOCUMENT_TABLES, FORMAT_VERSION
from lemmend.corpus.reader import Corpus

__all__ = ["DOCUMENT_TABLES", "FORMAT_VERSION", "Corpus"]
