"""A private Prefect server: on loopback, behind a password, with no telemetry, and gone when its parent is."""

from __future__ import annotations

import gc
import os
import secrets
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path

from lemmend.errors import LemmendError
from lemmend.flows.children import Child, take_output
from lemmend.startup import heavy_imports

HOST = "127.0.0.1"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


def switch_off_telemetry() -> None:
    """Call it before Prefect or Great Expectations is imported. A user's own choice stands."""
    for name, value in NO_TELEMETRY.items():
        os.environ.setdefault(name, value)


class PrivateServer:
    """Starts at once, in the background. Only a `full` server has a UI, keeps task history and fires schedules."""

    def __init__(self, full: bool = False, port: int = 0) -> None:
        self.password = f"lemmend:{secrets.token_urlsafe(18)}"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (closed by `close`)
        self._url = ""
        env = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        env |= NO_TELEMETRY | {"PREFECT_SERVER_API_AUTH_STRING": self.password}
        self._child = Child(__name__, str(port), "full" if full else "bare", env=env, stderr=self._log)

    def url(self) -> str:
        """Waits until the server is ready."""
        self._url = self._url or self._child.output.readline().decode().strip()
        if not self._url:
            self._log.seek(0)
            cause = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise LemmendError(f"The private Prefect server did not start: {cause}")
        return self._url

    def client_environment(self) -> dict[str, str]:
        # A proxy must never see our password.
        exempt = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
        access = {"PREFECT_API_URL": f"{self.url()}/api", "PREFECT_API_AUTH_STRING": self.password}
        return access | {"no_proxy": exempt, "NO_PROXY": exempt}

    def close(self) -> None:
        self._child.stop(patience=10)
        self._log.close()


def _serve(port: int, full: bool) -> None:
    output = take_output()
    listener = socket.create_server((HOST, port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{HOST}:{listener.getsockname()[1]}"
    home = Path(tempfile.mkdtemp(prefix="lemmend-prefect-"))

    def leave_with_parent() -> None:
        os.read(0, 1)
        shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    # No profile, .env or prefect.toml of the user's reaches this server.
    os.chdir(home)
    os.environ.update(
        PREFECT_HOME=str(home),
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=url,
        PREFECT_SERVER_UI_ENABLED=str(full),
        PREFECT_SERVER_UI_API_URL=f"{url}/api",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"),
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
        PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS="5",
        PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL="1",
    )
    try:
        with heavy_imports():
            import sqlalchemy
            import uvicorn
            from prefect.server.api.server import create_app
            from prefect.server.database.orm_models import Base
            from sqlalchemy.schema import CreateIndex, CreateTable

            # The database is new each time, so its tables are made directly and not by replaying every migration.
            with sqlalchemy.create_engine(f"sqlite:///{home / 'prefect.db'}").begin() as database:
                database.exec_driver_sql("PRAGMA synchronous = OFF")
                for table in Base.metadata.tables.values():
                    database.execute(CreateTable(table))
                    for index in table.indexes:
                        database.execute(CreateIndex(index, if_not_exists=True))
            app = create_app(ephemeral=not full, webserver_only=not full)
            gc.freeze()
        # The socket is listening already, so early requests wait in its queue.
        output.write(f"{url}\n".encode())
        output.flush()
        uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=60)).run([listener])
    finally:
        shutil.rmtree(home, ignore_errors=True)


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2] == "full")
