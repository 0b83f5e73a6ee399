"""Telling people how a run ended, through Apprise. Its URLs hold credentials, so they are never shown."""

from __future__ import annotations

import logging

import apprise
from prefect import get_run_logger

from lemmend.errors import UsageError
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.progress import listener
from lemmend.tasks.run.result import Result

MOST_LINES = 10
# Apprise's own log quotes URLs.
logging.getLogger("apprise").propagate = False


def recipients(job: Job) -> apprise.Apprise:
    everyone = apprise.Apprise()
    for number, url in enumerate(job.settings.run.notify, 1):
        if not everyone.add(url):
            raise UsageError(f"run.notify: entry {number} is no URL that Apprise knows")
    return everyone


def of_result(job: Job, result: Result) -> None:
    lines = [f"{entry['file']}: {entry['reason']}" for entry in result.manifest["quarantine"]]
    lines += [warning["reason"] for warning in result.manifest["warnings"]]
    kind = apprise.NotifyType.WARNING if lines else apprise.NotifyType.SUCCESS
    _send(job, result.state.lower(), "\n".join([result.counts, *lines[:MOST_LINES]]), kind)


def of_failure(job: Job, status: str, reason: str) -> None:
    _send(job, status, reason, apprise.NotifyType.FAILURE)


def _send(job: Job, status: str, body: str, kind: apprise.NotifyType) -> None:
    title = job.public(f"lemmend: {job.store.name} {status}")
    # As plain text, so that Apprise escapes it for services that take HTML.
    if job.settings.run.notify and not recipients(job).notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT):
        get_run_logger().warning("A notification could not be sent")
        listener().note("A notification could not be sent; check run.notify")
