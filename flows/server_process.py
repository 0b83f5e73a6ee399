"""The private server's own process. server.py starts it in a throw-away folder, and reads its address."""

from __future__ import annotations

import gc
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import platformdirs
import prefect
import uvicorn
from prefect.server.api.server import create_app

from lemmend.flows.server import HOST


def prepare_database(database: Path) -> None:
    """Prefect's migrations take seconds, so their result is kept in the user's cache for the next server."""
    migrated = platformdirs.user_cache_path("lemmend") / f"prefect-{prefect.__version__}.db"
    with suppress(sqlite3.Error):
        _copy(migrated, database)
        return
    upgrade = [sys.executable, "-P", "-m", "prefect", "server", "database", "upgrade", "--yes"]
    subprocess.run(upgrade, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    with suppress(OSError, sqlite3.Error):  # A home folder may be read-only.
        migrated.parent.mkdir(parents=True, exist_ok=True)
        _copy(database, draft := migrated.with_suffix(f".{os.getpid()}"))
        draft.replace(migrated)


def _copy(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=rw", uri=True)) as old,
        closing(sqlite3.connect(target)) as new,
    ):
        old.backup(new)


def serve(port: int, full: bool) -> None:
    home = Path(os.environ["PREFECT_HOME"])

    def leave_with_parent() -> None:
        os.read(0, 1)
        shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    try:
        listener = socket.create_server((HOST, port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        prepare_database(home / "prefect.db")
        app = create_app(ephemeral=not full, webserver_only=not full)
        gc.freeze()
        # The socket is listening already, so early requests wait in its queue.
        print(f"http://{HOST}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=60)).run([listener])
    finally:
        shutil.rmtree(home, ignore_errors=True)
