"""Measure lemmend beside a plain copy to Parquet, in one run. docs/performance.md explains the figures."""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import Cost, measure
from lemmend.flows.workers import ENVIRONMENT

PYTHON = sys.executable
LEMMEND = (PYTHON, "-m", "lemmend")
PARTS = ("run", "stages", "updates", "commands", "small")
EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"
REPAIR = """
import sys, time, pyarrow.csv as csv
options = csv.ParseOptions(delimiter="\\t", quote_char=False), csv.ConvertOptions(null_values=[])
table, times = csv.read_csv(sys.argv[1], None, *options), []
for _ in range(8):
    began = time.perf_counter()
    import lemmend
    lemmend.repair(table)
    times.append(time.perf_counter() - began)
print(f"{len(table):,} tokens: first call {times[0]:.2f} s, warm {1000 * sorted(times)[3]:.0f} ms")
"""


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(f"{name:<22}{cost.wall:7.2f} s {cost.cpu:7.1f} CPU s {cost.peak_bytes / 1e9:5.2f} GB  {remark}", flush=True)


def run(corpus: Path, work: Path) -> Cost:
    return measure(*LEMMEND, "run", corpus, "--artifacts", work / "artifacts", "--name", "timed", "--json")


def updates(corpus: Path, work: Path, cold: Cost) -> Path:
    """Gives the export after the update."""
    show("nothing changed", run(corpus, work))
    changed = shutil.copytree(corpus, work / "changed")
    for table in sorted(changed.rglob("*.pos"))[50::100]:
        table.write_bytes(table.read_bytes().replace(b"\tthe\tthe\t", b"\tthis\tthis\t", 1))
    update = run(changed, work)
    show("1% changed", update, f"{update.wall / cold.wall:.2f} of a cold run, start-up included")
    return Path(json.loads(update.output)["export"])


def commands(export: Path, other: Path, work: Path, tokens: int) -> None:
    doc_id = json.loads((export / "manifest.json").read_bytes())["inputs"][0]["doc_id"]
    show("--help", measure(*LEMMEND, "--help"))
    show("status", measure(*LEMMEND, "status", "--artifacts", work / "artifacts"))
    show("explain", measure(*LEMMEND, "explain", export, doc_id, 1))
    show("verify", measure(*LEMMEND, "verify", export))
    show("diff", measure(*LEMMEND, "diff", export, other))
    show("search", measure(*LEMMEND, "search", export, "the"))
    ways_out = {f"convert to {form}": ("convert", "--to", form) for form in ("pos", "conllu", "jsonl", "txt")}
    for name, (command, *options) in (ways_out | {"restore": ("restore",)}).items():
        with tempfile.TemporaryDirectory(dir=work) as out:
            cost = measure(*LEMMEND, command, export, Path(out, "out"), *options)
        show(name, cost, f"{tokens / cost.wall / 1e6:.1f} million tokens a second")


def small(tables: Path, work: Path) -> None:
    quiet = {"PREFECT_HOME": str(work / "prefect"), "PREFECT_LOGGING_LEVEL": "ERROR"}
    # The first flow also creates Prefect's database.
    _, empty = (measure(PYTHON, "-c", EMPTY_FLOW, **quiet) for _ in range(2))
    show("empty Prefect flow", empty)
    sample = measure(*LEMMEND, "run", "--artifacts", work / "sample")
    show("the sample", sample, f"{sample.wall / empty.wall:.2f} times the empty flow")
    by_size = sorted(tables.glob("*.pos"), key=lambda table: table.stat().st_size)
    print(f"repair, median document of {measure(PYTHON, '-c', REPAIR, by_size[len(by_size) // 2]).output}", end="")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, help="a carrel or a folder of .pos files; else one is generated"
    )
    parser.add_argument("--tokens", type=int, default=20_000_000, help="the size of a generated corpus")
    parser.add_argument("--document-tokens", type=int, default=8000, help="the size of a generated document")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer", nargs=2, metavar=("COMMAND", "TOKENS"), help="another tool's run, and its tokens")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        corpus = args.corpus or work / "generated"
        if not args.corpus:
            generate(corpus, args.tokens, args.document_tokens)
        tables = corpus / "pos" if (corpus / "pos").is_dir() else corpus
        # The first copy fills the file cache.
        _, floor = (measure(PYTHON, "-m", "benchmarks.floor", tables, work / "floor") for _ in range(2))
        show("plain copy", floor)
        if {"run", "updates", "commands"} & set(args.only):
            cold = run(corpus, work)
            result = json.loads(cold.output)
            tokens, export = result["input_rows"], Path(result["export"])
            show("cold run", cold, f"{cold.wall / floor.wall:.1f} times the copy; {tokens:,} tokens")
            if args.peer:
                peer = measure(*shlex.split(args.peer[0]))
                ratio = peer.cpu / int(args.peer[1]) / (cold.cpu / tokens)
                show("peer", peer, f"{ratio:.0f} times lemmend's CPU time a token")
            other = updates(corpus, work, cold) if "updates" in args.only else export
            if "commands" in args.only:
                commands(export, other, work, tokens)
        if "stages" in args.only:
            spent = measure(PYTHON, "-m", "benchmarks.stages", corpus, work / "scratch", **ENVIRONMENT).output
            for stage, seconds in json.loads(spent).items():
                print(f"{stage + ' stage':<32}{seconds:7.1f} CPU s{'':10}{seconds / floor.cpu:.1f} times the copy's")
        if "small" in args.only:
            small(tables, work)


if __name__ == "__main__":
    main()
