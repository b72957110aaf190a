"""Load the modules that have this package's jobs and chores."""

from studies import ratelimit, scratch
from studies.closing import leftovers, retention
from studies.mail import outbox

__all__ = ["leftovers", "outbox", "ratelimit", "retention", "scratch"]
