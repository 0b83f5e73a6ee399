"""The features stage: measures of sentences and documents, and the tables that describe a whole corpus."""

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.columns import COLUMNS, RANGES
from lemmend.tasks.features.description import CORPUS_TABLES, corpus_tables, describe

__all__ = ["COLUMNS", "CORPUS_TABLES", "RANGES", "FeatureOptions", "corpus_tables", "describe"]
