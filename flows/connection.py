"""Pointing Prefect at the user's server or at a private one, and keeping it quiet."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from prefect import get_client
from prefect.runtime import flow_run
from prefect.settings import get_current_settings, temporary_settings

from lemmend.errors import LemmendError
from lemmend.flows import server

_QUIET = ContextVar("quiet", default=False)


def _is_shown(record: logging.LogRecord) -> bool:
    return not (_QUIET.get() and record.name.startswith("prefect"))


@contextmanager
def connection(full: bool = False, port: int = 0) -> Iterator[server.PrivateServer | None]:
    """Gives the private server, if the user has none. Prefect's log goes to the server, and not to the terminal."""
    private = None if get_current_settings().api.url else server.private(full, port)
    with ExitStack() as stack:
        for handler in logging.getLogger().handlers:
            handler.addFilter(_is_shown)
        stack.callback(_QUIET.reset, _QUIET.set(not (os.environ.get("PREFECT_LOGGING_LEVEL") or flow_run.id)))
        if private:
            # A proxy must never see our password.
            exempt = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "").split(",")
            os.environ["no_proxy"] = ",".join(filter(None, dict.fromkeys([*exempt, server.HOST])))
            access: dict[Any, Any] = {
                "api.url": f"{private.url()}/api",
                "api.auth_string": private.password,
                "api.key": None,
            }
            stack.enter_context(temporary_settings(access))
        try:
            with get_client(sync_client=True) as client:
                client.hello().raise_for_status()
        except Exception as error:  # The HTTP client's errors have no common base that Prefect exports.
            host = urlsplit(get_current_settings().api.url or "").netloc.rpartition("@")[2]
            hint = "" if private else "; start it, or unset PREFECT_API_URL to use a private one"
            problem = str(error).partition("\n")[0]
            raise LemmendError(f"The Prefect server at {host} cannot be used ({problem}){hint}") from None
        yield private
