"""Pointing Prefect at the user's server or at a private one, and keeping it quiet."""

from __future__ import annotations

import logging
import os
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from lemmend.errors import LemmendError
from lemmend.flows.server import PrivateServer, switch_off_telemetry
from lemmend.startup import admit_pandas, heavy_imports

CONSOLE_LOGGERS = ("prefect", "prefect._internal", "EventsWorker", "APILogWorker")
# Prefect's background senders serve the whole process, so runs in several threads take turns.
_ONE_PRIVATE_SERVER = threading.Lock()
_LOGGERS_LOCK = threading.Lock()
_muted: dict[logging.Logger, tuple[bool, list[logging.Handler]]] = {}
_mutings = Counter[logging.Logger]()


class Connection:
    """Make it early: a private server takes seconds to start, and does so while we import and work."""

    def __init__(self, full: bool = False, port: int = 0) -> None:
        switch_off_telemetry()
        admit_pandas()
        self._server_options = (full, port)
        # A profile may name a server too, but reading profiles means importing Prefect first.
        self.private = None if os.environ.get("PREFECT_API_URL") else PrivateServer(full, port)

    def close(self) -> None:
        if self.private:
            self.private.close()
            self.private = None

    @contextmanager
    def established(self) -> Iterator[None]:
        with heavy_imports():
            from prefect import get_client
            from prefect.settings import get_current_settings, temporary_settings

        with ExitStack() as stack:
            stack.enter_context(_no_console_logs())
            if get_current_settings().api.url:
                self.close()
            else:
                stack.enter_context(_ONE_PRIVATE_SERVER)
                self.private = self.private or PrivateServer(*self._server_options)
                environment = self.private.client_environment()
                stack.enter_context(_environment(environment))
                url, password = environment["PREFECT_API_URL"], self.private.password
                stack.enter_context(temporary_settings({"api.url": url, "api.auth_string": password, "api.key": None}))
                stack.callback(_finish_sending)
            try:
                with get_client(sync_client=True) as client:
                    client.hello().raise_for_status()
            except Exception as error:  # The HTTP client's errors have no common base that Prefect exports.
                host = urlsplit(get_current_settings().api.url or "").netloc.rpartition("@")[2]
                hint = "" if self.private else "; start it, or unset PREFECT_API_URL to use a private one"
                problem = str(error).partition("\n")[0]
                raise LemmendError(f"The Prefect server at {host} cannot be used ({problem}){hint}") from None
            yield


def _finish_sending() -> None:
    """Prefect sends events and logs in the background, and complains if the server has gone by then."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    # In a thread, since it would not wait where an event loop is running, as in a notebook.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(EventsWorker.drain_all, timeout=10)
        thread.submit(APILogWorker.drain_all, timeout=10)


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def _no_console_logs() -> Iterator[None]:
    """Prefect's logs still reach its server. Setting PREFECT_LOGGING_LEVEL shows them here too."""
    from prefect.context import FlowRunContext

    quiet = not os.environ.get("PREFECT_LOGGING_LEVEL") and FlowRunContext.get() is None
    loggers = [logging.getLogger(name) for name in CONSOLE_LOGGERS] if quiet else []
    # Runs in several threads overlap: the first one in saves each logger's state, and the last one out restores it.
    with _LOGGERS_LOCK:
        for logger in loggers:
            _muted.setdefault(logger, (logger.propagate, logger.handlers))
            _mutings[logger] += 1
            logger.propagate, logger.handlers = False, [logging.NullHandler()]
    try:
        yield
    finally:
        with _LOGGERS_LOCK:
            _mutings.subtract(loggers)
            for logger in loggers:
                if not _mutings[logger]:
                    logger.propagate, logger.handlers = _muted.pop(logger)
