"""The time zones that a study can choose from."""

from functools import cache
from zoneinfo import available_timezones

DEFAULT = "UTC"
_NOT_PLACES = ("Etc/", "SystemV/", "US/", "posix/", "right/")


@cache
def names() -> list[str]:
    """Return UTC and the zones that are named for a place, such as America/Chicago."""
    zones = available_timezones()
    return [DEFAULT, *sorted(z for z in zones if "/" in z and not z.startswith(_NOT_PLACES))]


def choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in names()]
