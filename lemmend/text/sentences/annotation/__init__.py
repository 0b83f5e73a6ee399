"""What can be mended only once the sentences stand."""

from lemmend.text.sentences.annotation import case

RULE_MODULES = (case,)
