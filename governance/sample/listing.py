"""Gather one page of the sample's items, of one topic or of all, with a chosen group."""

from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from governance.findings import sentences
from governance.findings.candidates import of_everyone
from governance.findings.claims import claims_of
from governance.findings.totals import Record
from governance.releases.models import Release
from governance.sample import addresses, charts, groups, reading
from governance.sample.reading import Entry
from items.kinds import IN_TABLES
from surveys.language.reader import Reader
from weighting.group_order import Group

# A page holds fewer items where they have many options, so that it stays light.
_MOST_ITEMS, _MOST_OPTIONS = 10, 50
# More topics than this are in the menu alone.
_MOST_CHIPS = 30


def context(release: Release, reader: Reader, query: QueryDict) -> dict[str, Any]:
    """Return what the page shows. A topic or group that the release lacks is said to be missing."""
    index, offered = reading.index(release), groups.by_token(release)
    topic, group = query.get("topic", ""), offered.get(query.get("group", ""))
    entries = index.shelves.get(topic) or list(index.entries.values())
    longest = max(1, *(entry.options for entry in entries))
    page = Paginator(entries, min(_MOST_ITEMS, _MOST_OPTIONS // longest + 1)).get_page(
        query.get("page")
    )
    items = [
        _listed(release, record, reader, group) | {"shelf": shelf_name(entry, reader)}
        for entry, record in zip(page, reading.records(release, page), strict=True)
    ]
    topics = [(shelf, shelf_name(own[0], reader), len(own)) for shelf, own in index.shelves.items()]
    has_chips = 1 < len(topics) <= _MOST_CHIPS
    is_modelled = [each["is_modelled"] for each in items if each["chart"]]
    return {
        "release": release,
        "reader": reader,
        "page": page,
        "items": items,
        "sampled": len(index.entries),
        "topics": topics,
        "chips": [
            (shelf, name, reader.keep(addresses.sample(release, shelf, group)))
            for shelf, name, _ in (topics if has_chips else ())
        ],
        "topic": topic if topic in index.shelves else "",
        "topic_name": shelf_name(entries[0], reader) if topic in index.shelves else "",
        "everything": reader.keep(addresses.sample(release, group=group)),
        "lacks_topic": topic and topic not in index.shelves,
        "only_modelled": group
        and is_modelled
        and all(is_modelled)
        and groups.name_of(group, reader),
        "notes": list(
            dict.fromkeys(n for each in items if each["chart"] for n in each["chart"].notes)
        ),
        **group_choice(offered, reader, query),
    }


def group_choice(offered: dict[str, Group], reader: Reader, query: QueryDict) -> dict[str, Any]:
    """Return what the menu of groups needs."""
    asked = query.get("group", "")
    return {
        "menu": list(groups.menu(offered, reader).items()),
        "group": asked if asked in offered else "",
        "lacks_group": asked and asked not in offered,
    }


def shelf_name(entry: Entry, reader: Reader) -> str:
    """Return an item's topic, or what items of its kind are called if it has none."""
    if entry.topic:
        return reader.of(entry.topic)
    key = f"sample.kind.{entry.kind}"
    return reader.say(key) if reader.has(key) else IN_TABLES[entry.kind].label


def _listed(
    release: Release, record: Record, reader: Reader, group: Group | None
) -> dict[str, Any]:
    chart = charts.chart(release, record, reader, [group] if group else [], is_listed=True)
    changes = [each for each in claims_of(release).changes(record) if each.differs]
    remarks = [sentences.verdict(each, record, reader) for each in changes[-1:]]
    cell = group and groups.cell_of(record, group)
    is_modelled = bool(cell and groups.is_modelled(cell))
    # Beside a chosen group, a sentence on everyone could be taken for the group's.
    finding = None if group else of_everyone(claims_of(release), record)
    # One note at the top of the page speaks for all the modelled bars.
    if chart and group and not is_modelled:
        remarks.append(groups.remark(release, record, group, reader))
    return {
        "wording": reader.item(record),
        "address": reader.keep(addresses.item(release, record["item_id"], group)),
        "chart": chart,
        "headline": finding and finding.headline(reader),
        "is_modelled": is_modelled,
        "remarks": remarks,
    }
