"""Page furniture: what the layout put into the text, such as page numbers and running heads."""

from lemmend.text.sentences.furniture import page_numbers, running_heads

RULE_MODULES = (running_heads, page_numbers)
