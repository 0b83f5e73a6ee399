"""Text for people to read."""


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot move the cursor or recolour the screen."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def counted(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{'' if number == 1 else plural}"
