"""Repair a compact table (see tables.py) through the Python interface, and read the result."""

from tables import table

import lemmend


def repaired(documents, **config):
    return lemmend.repair(table(documents), config)


def texts(result):
    return result.sentences["text"].to_pylist()


def text(documents, **config):
    """The whole text, in lower case."""
    return " ".join(texts(repaired(documents, **config))).lower()


def tokens(result):
    return [token.lower() for token in result.tokens["token"].to_pylist()]


def analysis(result, word):
    """The lemma and tag of the first such token."""
    at = tokens(result).index(word)
    return result.tokens["lemma"][at].as_py(), result.tokens["pos"][at].as_py()


def rules(result):
    return set(result.edits["rule"].to_pylist())
