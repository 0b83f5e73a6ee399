"""A release as a Prefect flow."""

from __future__ import annotations

from pathlib import Path

from prefect import flow
from prefect.artifacts import create_table_artifact

from lemmend.corpus.verification import fingerprint
from lemmend.flows import display
from lemmend.flows.connection import connection
from lemmend.store import Store
from lemmend.store.releases import ReleaseRequest, freeze
from lemmend.tasks.export.report import write_report


def release_on_server(store: Store, request: ReleaseRequest) -> Path:
    @flow(name="lemmend-release", flow_run_name="release {version}", persist_result=False, retries=0)
    def release(version: str) -> Path:
        folder = freeze(store, request, write_report)
        record = {"corpus": store.name, "version": version, "sha256": fingerprint(folder)}
        with display.optional_upload():
            create_table_artifact([record], display.key(store.name, "release"))
        return folder

    with connection():
        return release(request.version)
