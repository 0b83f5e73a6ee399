"""A private Prefect server: on loopback, behind a password, with no telemetry, and gone when this process is."""

from __future__ import annotations

import atexit
import os
import secrets
import subprocess
import sys
import tempfile
import threading

from lemmend.errors import LemmendError
from lemmend.flows import NO_TELEMETRY

HOST = "127.0.0.1"
# Prefect's imports are many objects and no garbage, and collecting among them is a tenth of the server's start.
_START = "import gc; gc.set_threshold(200_000, 100, 100); from lemmend.flows.server_process import serve; serve"


def user_has_server() -> bool:
    """As far as can be told without importing Prefect, which also reads profiles."""
    return bool(os.environ.get("PREFECT_API_URL"))


class PrivateServer:
    """Starts at once, in the background. Only a `full` server has a UI, keeps task history and fires schedules."""

    def __init__(self, full: bool = False, port: int = 0) -> None:
        self.full, self.password, self.known_url = full, f"lemmend:{secrets.token_urlsafe(18)}", ""
        self._log, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115  (closed by `close`)
        home = tempfile.mkdtemp(prefix="lemmend-prefect-")
        env = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | NO_TELEMETRY
        env |= {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "PREFECT_HOME": home,
            "PREFECT_SERVER_API_AUTH_STRING": self.password,
            "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://{HOST}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_UI_ENABLED": str(full),
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": os.path.join(home, "ui"),  # noqa: PTH118
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "5",
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"{_START}({port:d}, {full})"],
            env=env,
            cwd=home,  # No profile, .env or prefect.toml of the user's reaches it there.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            start_new_session=True,  # Ctrl-C is for us: the run must still tell the server how it ended.
        )
        # By then Prefect has sent its last events and logs.
        atexit.register(self.close)

    def url(self) -> str:
        """Waits until the server is ready."""
        with self._lock:
            assert self._process.stdout
            self.known_url = self.known_url or self._process.stdout.readline().strip()
            if not self.known_url:
                self._log.seek(0)
                cause = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise LemmendError(f"The private Prefect server did not start: {cause}")
            return self.known_url

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        """It ends when its standard input closes, so also when we are killed."""
        with self._process:
            self._log.close()


_started: list[PrivateServer] = []
_STARTING = threading.Lock()


def private(full: bool = False, port: int = 0) -> PrivateServer:
    """This process's server. Ask early: it takes seconds to start, and does so while we import Prefect."""
    with _STARTING:
        if not (_started and _started[-1].is_running) or (full and not _started[-1].full):
            _started.append(PrivateServer(full, port))
        return _started[-1]


def is_private(api_url: str | None) -> bool:
    return any(api_url == f"{server.known_url}/api" for server in _started)
