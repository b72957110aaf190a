"""Name the groups that a reader may choose, and find their figures on an item."""

from django.utils.text import capfirst

from governance.findings.totals import Cell, Record
from governance.releases.models import Release
from governance.sample import reading
from governance.sample.addresses import Group
from surveys.language.reader import Reader


def offered(release: Release) -> list[Group]:
    """Return the groups with figures in the sample, and those that the data card names without.

    So someone who looks for a small group of their own is told why it is not shown.
    """
    groups = list(reading.index(release).groups)
    for margin in release.card["margins"]:
        levels = [each["level"] for each in margin["levels"] if each["population"] is not None]
        if any(variable == margin["variable"] for variable, _ in groups):
            reading.merge(groups, [(margin["variable"], level) for level in levels])
    for name in (release.card.get("modelled") or {}).get("too_small", ()):
        variable, _, level = name.partition(": ")
        reading.merge(groups, [(variable, level or variable)])
    return groups


def cell_of(record: Record, group: Group) -> Cell | None:
    """Return a group's measured cell, or else its modelled one, or None if it has neither."""
    # The first modelled cell is everyone's.
    cells = (*record["subgroups"], *(record.get("modelled") or ())[1:])
    return next((cell for cell in cells if (cell["variable"], cell["level"]) == group), None)


def is_modelled(cell: Cell) -> bool:
    return "low" in cell


def heading_of(group: Group, reader: Reader) -> str:
    """Return what a group is listed under. A named group's variable and level are both its name."""
    variable, level = group
    if variable == level:
        return reader.say("chart.named_groups")
    return capfirst(reader.of(variable).replace("_", " "))


def name_of(group: Group, reader: Reader) -> str:
    """Return a group's name, with what it is a level of, since "Yes" or "Other" says nothing."""
    variable, level = group
    if variable == level:
        return reader.of(level)
    return reader.say("chart.group", variable=heading_of(group, reader), level=reader.of(level))
