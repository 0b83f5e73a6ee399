"""The features stage: measures of sentences and documents, and the tables that describe a whole corpus."""

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.columns import COLUMNS, RANGES
from lemmend.tasks.features.description import corpus_tables, describe

__all__ = ["COLUMNS", "RANGES", "FeatureOptions", "corpus_tables", "describe"]
