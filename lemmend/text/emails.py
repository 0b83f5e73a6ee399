"""What an e-mail address looks like, for everything that must mask one."""

import re

MASK = "[email]"

# The look-behind keeps the search linear in a long run of letters.
ADDRESS = re.compile(
    r"(?<![\w.+%-])(?:[\w.+%-]+(?:['’][\w.+%-]+)?|\{[\w.,|+ -]{1,200}\})@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}"
)


def mask_addresses(text: str) -> str:
    return ADDRESS.sub(MASK, text) if "@" in text else text
