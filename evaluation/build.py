"""Typeset gold/texts, and write the set's gold.jsonl, extracted/ and pos/. README.md here has the markup."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import textwrap
from pathlib import Path
from typing import Any

from evaluation.sets import GOLD

_DAMAGE = re.compile(r"«(.*?)¦(.*?)»")
_OPTION = re.compile(r"^% (\w+) = (.*)\n", re.MULTILINE)
_BLOCK = re.compile(r"(?:@(\w+) )?(.*)", re.DOTALL)
LINE_END, NO_SPACE = "¬", "⁀"
ZONES = {"body": "prose", "abstract": "prose", "reference": "references"}
# The words whose lemmas are scored.
CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")


def right(text: str) -> str:
    return _DAMAGE.sub(r"\1", text).replace(LINE_END, "").replace(NO_SPACE, "")


def lines_of(kind: str, sentences: list[str], width: int) -> list[str]:
    text = (LINE_END if kind == "row" else " ").join(sentences).replace(f"{NO_SPACE} ", "")
    parts = _DAMAGE.sub(r"\2", text).split(LINE_END)
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return [line for part in parts for line in wrapper.wrap(part)]


def with_furniture(lines: list[str], options: dict[str, str]) -> tuple[list[str], list[str]]:
    """The lines with their numbers or the feet of their pages, and those alone."""
    if "line_numbers" in options:
        numbers = [str(int(options["line_numbers"]) + number) for number in range(len(lines))]
        return [f"{number} {line}" for number, line in zip(numbers, lines, strict=True)], numbers
    length, printed, furniture = int(options.get("page", len(lines))), [], []
    for page, start in enumerate(range(0, len(lines), length), int(options.get("first_page", 1))):
        foot = [options["head"].format(page=page)] if "head" in options else []
        printed += [*lines[start : start + length], *foot]
        furniture += foot
    return printed, furniture


def words_of(line: str) -> list[list[Any]]:
    """A sentence's `form/TAG` and `form/TAG/lemma` items, as gold.jsonl has them."""
    items = (item.split("/") for item in line.split())
    return [[form, (lemmas or [form.lower()]) if tag in CONTENT_TAGS else [], tag] for form, tag, *lemmas in items]


def typeset(path: Path) -> tuple[dict[str, Any], str]:
    """A text's line of gold.jsonl, and what a PDF extractor would make of it."""
    source = path.read_text(encoding="utf-8")
    options = dict(_OPTION.findall(source))
    lines: list[str] = []
    units: list[dict[str, Any]] = []
    for block in _OPTION.sub("", source).strip().split("\n\n"):
        kind, text = _BLOCK.findall(block)[0]
        lines += lines_of(kind, text.split("\n"), int(options["width"]))
        # A table counts as one sentence.
        sentences = [text.replace("\n", " ")] if kind == "row" else text.split("\n")
        units += [{"text": right(sentence), "zone": ZONES.get(kind or "body", kind)} for sentence in sentences]
    if (tagged := GOLD / "words" / path.name).exists():
        for unit, line in zip(units, tagged.read_text(encoding="utf-8").splitlines(), strict=True):
            unit["words"] = words_of(line)
    printed, furniture = with_furniture(lines, options)
    titles = [unit["text"] for unit in units if unit["zone"] == "title"]
    gold = {
        "id": path.stem,
        "unit": "sentence",
        "units": units,
        "title": "".join(titles),
        "headings": [unit["text"] for unit in units if unit["zone"] == "heading"],
        "other_headings": titles,
        "displays": [{"text": unit["text"]} for unit in units if unit["zone"] in ("caption", "row")],
        "furniture": furniture,
    }
    return gold, "\n".join(printed) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.build", description=__doc__)
    parser.add_argument("--spacy", default="python", help="a Python that has spaCy and en_core_web_md")
    spacy = parser.parse_args().spacy
    documents = list(map(typeset, sorted((GOLD / "texts").glob("*.txt"))))
    (GOLD / "extracted").mkdir(exist_ok=True)
    for gold, text in documents:
        # A treebank has its own table, and no source text.
        if not (GOLD / "pos" / f"{gold['id']}.conllu").exists():
            (GOLD / "extracted" / f"{gold['id']}.txt").write_text(text, encoding="utf-8")
    answers = "".join(json.dumps(gold, ensure_ascii=False) + "\n" for gold, _ in documents)
    (GOLD / "gold.jsonl").write_text(answers, encoding="utf-8")
    subprocess.run([spacy, "-m", "training.tag", GOLD / "extracted", GOLD / "pos"], check=True)


if __name__ == "__main__":
    main()
