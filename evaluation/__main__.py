"""Score lemmend against a reference set. Every figure is percent wrong."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path

from evaluation.measures import MEASURES
from evaluation.sets import GOLD, ReferenceSet, exported, repaired
from lemmend import settings
from lemmend.errors import LemmendError


def score(args: argparse.Namespace) -> dict[str, float]:
    reference, chosen = ReferenceSet(args.set), settings.load(args.config) if args.config else settings.Settings()
    parts = exported(args.export) if args.export else repaired(reference.shards(chosen, args.source_text), chosen)
    counted, wrong = Counter[str](), Counter[str]()
    for doc_id, (measure, right, detail) in reference.verdicts(parts):
        counted[measure] += 1
        wrong[measure] += not right
        if measure == args.show and not right:
            print(f"{doc_id}: {detail}")
    return {measure: round(100 * wrong[measure] / counted[measure], 3) for measure in MEASURES if counted[measure]}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description=__doc__)
    parser.add_argument("set", nargs="?", type=Path, default=GOLD, help="a folder with gold.jsonl and pos/")
    parser.add_argument("--source-text", action="store_true", help="give lemmend the set's extracted/ as txt/")
    parser.add_argument("--config", type=Path, help="a settings file; without it, the defaults")
    parser.add_argument("--export", type=Path, help="score this export of the set, and repair nothing")
    parser.add_argument("--show", choices=MEASURES, help="print each error of this measure")
    parser.add_argument("--json", action="store_true", help="print the rates as JSON")
    args = parser.parse_args(arguments)
    if args.export and (args.source_text or args.config):
        parser.error("--export takes neither --source-text nor --config")
    try:
        rates = score(args)
    except LemmendError as error:
        parser.error(str(error))
    print(json.dumps(rates) if args.json else "\n".join(f"{name:<10}{rate:6.2f}" for name, rate in rates.items()))


if __name__ == "__main__":
    main()
