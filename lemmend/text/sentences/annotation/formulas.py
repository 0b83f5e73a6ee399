"""Chemical formulas, whose capitals follow from the symbols of the elements."""

from __future__ import annotations

import re

from lemmend.text.lexicon import lexicon

# Rare elements are left out, since their symbols fit too many acronyms. Me, Et, Ph and Bu are organic groups.
_PAIRS = "Li Na Mg Al Si Cl Ca Ti Cr Mn Fe Co Ni Cu Zn Ga As Se Br Sr Zr Mo Ru Pd Ag Cd Sn Ba La Ce Gd Pt Au Hg Pb Bi"
_SYMBOLS = {symbol.lower(): symbol for symbol in [*_PAIRS.split(), "Me", "Et", "Ph", "Bu", *"HBCNOFPSKI"]}
_SYMBOL = "|".join(sorted(_SYMBOLS, key=len, reverse=True))
FORMULA = re.compile(rf"(?:(?:{_SYMBOL})(?:[2-9]|1\d)?){{2,8}}")
_MATERIAL = re.compile(rf"({_PAIRS.lower().replace(' ', '|')})((?:o\d?)?)([a-z]{{2,4}}s?)")


def as_formula(part: str) -> str:
    """`fe3o4` as `Fe3O4` and `agnps` as `AgNPs`, or "" if the part reads as neither."""
    if FORMULA.fullmatch(part) and (len(part) <= 4 or not part.isalpha()):
        spelt = re.sub(_SYMBOL, lambda symbol: _SYMBOLS[symbol[0]], part)
        return spelt if spelt != spelt.upper() else ""
    found, book = _MATERIAL.fullmatch(part), lexicon()
    if found and (form := book.form(found[3]))[:2].isupper() and book.value("articles", found[3]) >= 10:
        return _SYMBOLS[found[1]] + found[2].upper() + form
    return ""
