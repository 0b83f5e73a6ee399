"""Errors that users see as one message, with no traceback."""


class LemmendError(Exception):
    """The work could not be done; the message says why and what to do."""

    exit_status = 1


class UsageError(LemmendError):
    """The command line, the settings or the arguments are wrong."""

    exit_status = 2
