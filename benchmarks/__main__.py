"""Measure lemmend beside a plain copy to Parquet, in one run. docs/performance.md explains the figures."""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.cluster import local_cluster
from benchmarks.generate import generate
from benchmarks.measure import Cost, measure
from lemmend.flows.workers import ENVIRONMENT

PYTHON = sys.executable
LEMMEND = (PYTHON, "-m", "lemmend")
PARTS = ("run", "stages", "updates", "dask", "commands", "small")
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


def run(artifacts: Path, *arguments: object) -> Cost:
    """With no input among the arguments this runs the sample, whose time is nearly all start-up."""
    return measure(*LEMMEND, "run", *arguments, "--artifacts", artifacts, "--name", "timed", "--json")


def updates(corpus: Path, work: Path, cold: Cost, start_up: Cost) -> Path:
    """Changes the corpus in place, and gives the export after that."""
    show("nothing changed", run(work / "artifacts", corpus))
    for table in sorted(corpus.rglob("*.pos"))[50::100]:
        table.write_bytes(table.read_bytes().replace(b"\tthe\tthe\t", b"\tthis\tthis\t", 1))
    update = run(work / "artifacts", corpus)
    share = (update.wall - start_up.wall) / (cold.wall - start_up.wall)
    show("1% changed", update, f"{share:.2f} of a cold run, start-up aside")
    return Path(json.loads(update.output)["export"])


def dask(corpus: Path, work: Path, cold: Cost, start_up: Cost) -> None:
    """The cluster's CPU time and memory are not counted."""
    with local_cluster(work / "dask") as address:
        # The first run also loads the libraries on the workers.
        _, its_start_up = (run(work / f"dask-sample-{number}", "--dask", address) for number in range(2))
        cost = run(work / "dask-artifacts", corpus, "--dask", address)
    ratio = (cost.wall - its_start_up.wall) / (cold.wall - start_up.wall)
    show("the sample on Dask", its_start_up)
    show("cold run on Dask", cost, f"{ratio:.2f} times a local run, start-up aside")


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


def small(tables: Path, work: Path, sample: Cost) -> None:
    quiet = {"PREFECT_HOME": str(work / "prefect"), "PREFECT_LOGGING_LEVEL": "ERROR"}
    # The first flow also creates Prefect's database.
    _, empty = (measure(PYTHON, "-c", EMPTY_FLOW, **quiet) for _ in range(2))
    show("empty Prefect flow", empty, f"the sample takes {sample.wall / empty.wall:.2f} times as long")
    by_size = sorted(tables.glob("*.pos"), key=lambda table: table.stat().st_size)
    print(f"repair, median document of {measure(PYTHON, '-c', REPAIR, by_size[len(by_size) // 2]).output}", end="")


def whole_runs(corpus: Path, work: Path, floor: Cost, start_up: Cost, args: argparse.Namespace) -> None:
    cold = run(work / "artifacts", corpus)
    result = json.loads(cold.output)
    tokens, export = result["input_rows"], Path(result["export"])
    show("cold run", cold, f"{cold.wall / floor.wall:.1f} times the copy; {tokens:,} tokens")
    if args.peer:
        peer = measure(*shlex.split(args.peer[0]))
        ratio = peer.cpu / int(args.peer[1]) / (cold.cpu / tokens)
        show("peer", peer, f"{ratio:.0f} times lemmend's CPU time a token")
    if "dask" in args.only:
        dask(corpus, work, cold, start_up)
    other = updates(corpus, work, cold, start_up) if "updates" in args.only else export
    if "commands" in args.only:
        commands(export, other, work, tokens)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, help="a carrel or a folder of .pos files; else one is generated"
    )
    parser.add_argument("--tokens", type=int, default=20_000_000, help="the size of a generated corpus")
    parser.add_argument("--document-tokens", type=int, default=8000, help="the size of a generated document")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer", nargs=2, metavar=("COMMAND", "TOKENS"), help="another tool's run, and its tokens")
    return parser.parse_args()


def main() -> None:
    args = arguments()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        corpus = work / "corpus"
        if not args.corpus:
            generate(corpus, args.tokens, args.document_tokens)
        elif "updates" in args.only:
            shutil.copytree(args.corpus, corpus)
        else:
            corpus = args.corpus
        tables = corpus / "pos" if (corpus / "pos").is_dir() else corpus
        # Of each pair, the first fills the file cache.
        _, sample = (run(work / f"sample-{number}") for number in range(2))
        _, floor = (measure(PYTHON, "-m", "benchmarks.floor", tables, work / "floor") for _ in range(2))
        show("the sample", sample)
        show("plain copy", floor)
        if {"run", "updates", "dask", "commands"} & set(args.only):
            whole_runs(corpus, work, floor, sample, args)
        if "stages" in args.only:
            spent = measure(PYTHON, "-m", "benchmarks.stages", corpus, work / "scratch", **ENVIRONMENT).output
            for stage, seconds in json.loads(spent).items():
                print(f"{stage + ' stage':<32}{seconds:7.1f} CPU s{'':10}{seconds / floor.cpu:.1f} times the copy's")
        if "small" in args.only:
            small(tables, work, sample)


if __name__ == "__main__":
    main()
