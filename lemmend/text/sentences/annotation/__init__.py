"""What can be mended only once the sentences stand: capitals, then tags, then the lemmas that follow from both."""

from lemmend.text.sentences.annotation import case, lemmas, tagging, titles

RULE_MODULES = (case, tagging, titles, lemmas)
