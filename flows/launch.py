"""From a job to its result: take the lock, see what there is to do, and only then start Prefect."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from lemmend.expectations.suites import suites_for
from lemmend.flows.connection import Connection
from lemmend.flows.job import Halted, Job, Progress, Result
from lemmend.flows.plan import Plan, check_inputs
from lemmend.settings import checks_of, parse
from lemmend.startup import heavy_imports
from lemmend.store import Store, prune
from lemmend.store.batches import batch_files


def launch(job: Job, progress: Progress | None = None) -> Result:
    progress, store = progress or Progress(), job.store
    check_inputs(job)
    with ExitStack() as stack:
        stack.enter_context(store.lock(lambda: progress.note(f"Waiting for another run on {store.name} to end")))
        shutil.rmtree(store.unfinished, ignore_errors=True)
        store.unfinished.mkdir(exist_ok=True)
        stack.callback(shutil.rmtree, store.unfinished, ignore_errors=True)

        # A first run is sure to need the server, which can start while the input is hashed.
        connection = None if store.current() else stack.enter_context(closing(Connection()))
        progress.begin("reading the input")
        plan = Plan(job)
        if job.arguments:
            store.write_json(store.last_job, job.arguments)
        if plan.up_to_date and plan.current:
            counts = plan.previous["documents"]
            counts = counts | {"processed": 0, "reused": counts["total"] - counts["quarantined"], "removed": 0}
            result = Result(plan.current, plan.previous, counts)
        else:
            try:
                result = _carry_out(plan, connection, progress, stack)
            except Halted:
                prune.remove(prune.dead_batches(store))
                raise
        store.point_at(result.export)
        store.write_json(store.quarantine, result.manifest["quarantine"])
        prune.remove(prune.halt_record(store))
        prune.remove(prune.old_exports(store, job.settings.run.keep_exports))
        if not plan.up_to_date:
            prune.remove(prune.dead_batches(store))
        return result


def _carry_out(plan: Plan, connection: Connection | None, progress: Progress, stack: ExitStack) -> Result:
    if not plan.alarm and plan.inventory.sources:
        connection = connection or stack.enter_context(closing(Connection()))
    from lemmend.flows.run import Run
    from lemmend.flows.workers import Workers

    settings = plan.job.settings
    workers = None if settings.run.dask else stack.enter_context(closing(Workers(settings.run.workers)))
    run = Run(plan, workers, progress)
    if reason := plan.alarm or (None if plan.inventory.sources else run.judge("validate")):
        run.halt("validate", reason)
    assert connection
    if plan.cache.damaged:
        progress.note(f"Stage artifacts that were damaged are made anew: {len(plan.cache.damaged)}")
        prune.remove([path for batch in plan.cache.damaged for path in batch_files(batch.folder)])
    run.start_shards()

    progress.begin("starting Prefect")
    with heavy_imports():
        from lemmend.expectations.gate import compile_suite
        from lemmend.flows.cluster import task_runner
        from lemmend.flows.ingest import ingest
    for suite in suites_for(settings).values():
        compile_suite(suite)
    with connection.established():
        runner = task_runner(run, server_is_private=connection.private is not None)
        # Prefect reads braces in a run's name as a template.
        name = plan.job.store.name.replace("{", "{{").replace("}", "}}")
        result: Result = ingest.with_options(task_runner=runner, flow_run_name=name)(run)
    return result


def rebuild(manifest: dict[str, Any], inputs: Sequence[Path], artifacts: Path) -> Path:
    """Run on `inputs` with the settings and suites that a manifest records, and give the export."""
    gates = {stage: checks_of(suite) for stage, suite in manifest["suites"].items()}
    settings = parse(manifest["settings"] | {"gates": gates})
    return launch(Job(tuple(path.absolute() for path in inputs), Store(artifacts / "rebuilt"), settings)).export
