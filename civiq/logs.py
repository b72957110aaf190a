"""Log errors by their place in the code, with nothing that a person sent."""

import logging
import traceback

from django.db import OperationalError

# What these say is about the machine: a full disk, a database that is down.
_QUOTED = (OSError, OperationalError)


class Discreet(logging.Formatter):
    """Format a record without the request's address or the exception's message.

    An address can hold a token, and a message a row.
    """

    def format(self, record: logging.LogRecord) -> str:
        lines = [_headline(record)]
        error = record.exc_info[1] if record.exc_info else None
        if error:
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            said = (
                str(error).partition("\n")[0] if isinstance(error, _QUOTED) else "(text withheld)"
            )
            lines += [frames, f"{type(error).__qualname__}: {said}"]
        return "\n".join(lines)


def _headline(record: logging.LogRecord) -> str:
    if not (request := getattr(record, "request", None)):
        return record.getMessage()
    route = getattr(request.resolver_match, "route", None)
    place = "" if route is None else f" on /{route}"
    return f"{record.name}: status {getattr(record, 'status_code', 'unknown')}{place}"
