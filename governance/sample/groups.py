"""Name the groups that a reader may choose, and find their figures on an item."""

from django.utils.text import capfirst

from governance.findings import sentences
from governance.findings.claims import claims_of
from governance.findings.totals import Cell, Record
from governance.releases.models import Release
from governance.sample import reading
from governance.sample.addresses import group_token
from surveys.language.reader import Reader
from surveys.sampling.population import OTHERS
from weighting import group_order
from weighting.group_order import Group


def by_token(release: Release) -> dict[str, Group]:
    """Return the groups with figures in the sample, and those that the data card names without.

    Each is under its value of `?group=`. Someone who looks for a small group of their own finds it,
    and is told why it is not shown.
    """
    groups = list(reading.index(release).groups)
    variables = {variable for variable, _ in groups}
    named = [
        (margin["variable"], each["level"])
        for margin in release.card["margins"]
        for each in margin["levels"]
        # Levels that were pooled for weighting are nobody's own group.
        if margin["variable"] in variables and each["population"] is not None
        if each["level"] != OTHERS and " + " not in each["level"]
    ]
    for name in (release.card.get("modelled") or {}).get("too_small", ()):
        variable, _, level = name.partition(": ")
        named.append((variable, level or variable))
    # The population's table may spell a level otherwise than the answers do.
    spellings = {_letters(group): group for group in groups}
    respelt = dict.fromkeys(spellings.setdefault(_letters(group), group) for group in named)
    group_order.add(groups, list(respelt))
    return {group_token(group): group for group in groups}


def cell_of(record: Record, group: Group) -> Cell | None:
    """Return a group's measured cell, or else its modelled one, or None if it has neither."""
    # The first modelled cell is everyone's.
    cells = (*record["subgroups"], *(record.get("modelled") or ())[1:])
    return next((cell for cell in cells if (cell["variable"], cell["level"]) == group), None)


def is_modelled(cell: Cell) -> bool:
    return "low" in cell


def family_of(group: Group) -> str:
    """Return the variable that a group is a level of, or "" for a named group, which is both."""
    variable, level = group
    return "" if variable == level else variable


def heading_of(group: Group, reader: Reader) -> str:
    """Return what a group is listed under."""
    family = family_of(group)
    return capfirst(reader.of(family).replace("_", " ")) or reader.say("chart.named_groups")


def name_of(group: Group, reader: Reader) -> str:
    """Return a group's name, with what it is a level of, since "Yes" or "Other" says nothing."""
    return sentences.name_of({"variable": group[0], "level": group[1]}, reader)


def menu(offered: dict[str, Group], reader: Reader) -> dict[str, list[tuple[str, str]]]:
    """Return each group's token and its level's name, by heading."""
    found: dict[str, list[tuple[str, str]]] = {}
    for token, group in offered.items():
        found.setdefault(heading_of(group, reader), []).append((token, reader.of(group[1])))
    return found


def remark(release: Release, record: Record, group: Group, reader: Reader) -> str:
    """Say whether a group differs from everyone on an item, or that it is too small to show."""
    if cell := cell_of(record, group):
        return sentences.verdict(claims_of(release).compare(record, cell), record, reader)
    return reader.say("sample.too_small", name=name_of(group, reader))


def _letters(group: Group) -> Group:
    return group[0], "".join(filter(str.isalnum, group[1].casefold()))
