"""Which failures are worth another try: those of a disk or a network that may be back in a moment."""

from __future__ import annotations

import errno
import time
from collections.abc import Callable
from typing import TypeVar

DELAYS = [1.0, 4.0, 15.0]
PASSING = {
    errno.EAGAIN, errno.EBUSY, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.EINTR, errno.EIO,
    errno.ENETDOWN, errno.ENETRESET, errno.ENETUNREACH, errno.ENOTCONN, errno.ESTALE,
}  # fmt: skip

T = TypeVar("T")


def is_passing(error: object) -> bool:
    return isinstance(error, ConnectionError | TimeoutError) or (isinstance(error, OSError) and error.errno in PASSING)


def with_retries(action: Callable[[], T]) -> T:
    """For work that is no Prefect task of its own."""
    for delay in DELAYS:
        try:
            return action()
        except OSError as error:
            if not is_passing(error):
                raise
        time.sleep(delay)
    return action()
