"""How a run tells of its progress."""

from __future__ import annotations

from contextvars import ContextVar


class Progress:
    """Hears how a run is going. This one says nothing."""

    def begin(self, step: str, shards: int | None = None) -> None:
        """A step starts."""

    def advance_to(self, shards: int) -> None:
        """So many shards are through the step."""

    def note(self, message: str) -> None:
        """Something that the user should know at once."""


# A flow takes plain parameters, so its listener travels beside it.
PROGRESS = ContextVar("progress", default=Progress())  # noqa: B039  (it has no state)


def listener() -> Progress:
    """A function, since Dask pickles the globals of a task, and cannot pickle a context variable."""
    return PROGRESS.get()
