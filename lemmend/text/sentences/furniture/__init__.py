"""Page furniture: what the layout put into the text, such as page numbers and running heads.

Each rule first finds a series that might be furniture, and then weighs every member on its own: whether it keeps
step with the others, and whether the text reads better without it. evidence.py has the cues that they share.
"""

from lemmend.text.sentences.furniture import line_numbers, page_numbers, running_heads

RULE_MODULES = (line_numbers, running_heads, page_numbers)
