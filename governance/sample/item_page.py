"""Gather the page of one sampled item: everyone's answers, its waves and its groups."""

from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from governance.findings import sentences
from governance.findings.candidates import of_everyone
from governance.findings.claims import claims_of
from governance.findings.totals import Record
from governance.releases.models import Release
from governance.sample import addresses, charts, groups, listing, reading
from surveys.language.reader import Reader
from weighting.group_order import Group

LEVELS_AT_ONCE = 12


def context(release: Release, record: Record, reader: Reader, query: QueryDict) -> dict[str, Any]:
    """Return what the page shows, but for the parts that other packages add."""
    item_id, claims, offered = record["item_id"], claims_of(release), groups.by_token(release)
    index, group = reading.index(release), offered.get(query.get("group", ""))
    entry = index.entries[addresses.token(item_id)]
    neighbours = list(index.entries.values())
    place = neighbours.index(entry)

    def address(at: int) -> str | None:
        if not 0 <= at < len(neighbours):
            return None
        return reader.keep(addresses.item(release, neighbours[at].item_id, group))

    found = {
        "release": release,
        "reader": reader,
        "record": record,
        "wording": reader.item(record),
        "shelf": listing.shelf_name(entry, reader),
        "shelf_address": reader.keep(addresses.sample(release, entry.shelf, group)),
        "previous": address(place - 1),
        "own_address": address(place),
        "next": address(place + 1),
    }
    if not (finding := of_everyone(claims, record)):
        return found
    found |= listing.group_choice(offered, reader, query) | {
        "headline": finding.headline(reader),
        "effective_size": finding.totals.options[0].size,
        "main": _figure(release, record, reader, [group] if group else []),
        "remark": group and groups.remark(release, record, group, reader),
        "by_group": _by_group(release, record, reader, query, list(offered.values()), group),
    }
    if len(record.get("waves") or ()) > 1:
        found["waves"] = _figure(release, record, reader, [], waves=True)
        found["changes"] = [sentences.verdict(c, record, reader) for c in claims.changes(record)]
    return found


def _figure(
    release: Release, record: Record, reader: Reader, chosen: list[Group], waves: bool = False
) -> dict[str, Any]:
    return {
        "chart": charts.chart(release, record, reader, chosen, waves),
        "file": reader.keep(addresses.chart(release, record["item_id"], chosen, waves)),
    }


def _by_group(
    release: Release,
    record: Record,
    reader: Reader,
    query: QueryDict,
    offered: list[Group],
    chosen: Group | None,
) -> dict[str, Any] | None:
    """Return the groups that differ, and a chart of the levels of one variable.

    That is the variable asked for, or else the chosen group's, or the first in which one differs.
    """
    claims = claims_of(release)
    families: dict[str, list[Group]] = {}
    for group in offered:
        families.setdefault(addresses.token(groups.family_of(group)) or "~", []).append(group)
    families = {
        token: own for token, own in families.items() if any(groups.cell_of(record, g) for g in own)
    }
    if not families:
        return None
    differing = {
        (cell["variable"], cell["level"]): sentences.verdict(comparison, record, reader)
        for cell in record["subgroups"]
        if (comparison := claims.compare(record, cell)).differs
    }
    measured = [(cell["variable"], cell["level"]) for cell in record["subgroups"]]
    liked = (t for g in (chosen, *differing, *measured) for t, own in families.items() if g in own)
    if (current := query.get("by", "")) not in families:
        current = next(liked, next(iter(families)))
    page = Paginator(families[current], LEVELS_AT_ONCE).get_page(query.get("page"))
    levels = list(page)
    return {
        "families": [(token, groups.heading_of(own[0], reader)) for token, own in families.items()],
        "current": current,
        "page": page,
        "figure": _figure(release, record, reader, levels),
        "differing": [differing[group] for group in levels if group in differing],
        "is_measured": any(group in measured for group in levels),
        "too_small": reader.listed(
            reader.of(group[1]) for group in levels if not groups.cell_of(record, group)
        ),
    }
