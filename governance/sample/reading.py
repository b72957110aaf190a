"""Read a release's public sample. No other file of items is opened, so none can be quoted."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from governance.findings.totals import Record
from governance.releases.models import Release
from governance.sample.addresses import token
from items.kinds import IN_TABLES
from weighting import group_order
from weighting.group_order import Group

_FILE = "sample.jsonl"


@dataclass(frozen=True)
class Entry:
    """Say what an item is filed under, how many options it has, and where its line starts."""

    item_id: str
    kind: str
    topic: str
    options: int
    start: int

    @property
    def shelf(self) -> str:
        """Return the value of `?topic=` that lists it. Items without a topic go by their kind."""
        return self.topic or f"~{self.kind}"


@dataclass(frozen=True)
class Index:
    """Hold the items by their address's token and by topic, and the groups that have figures."""

    entries: dict[str, Entry]
    shelves: dict[str, list[Entry]]
    groups: list[Group]


def index(release: Release) -> Index:
    """Return the sample's index. Items are in order of topic, kind and id."""
    return _index(release.folder / _FILE, release.files[_FILE]["sha256"])


def record(release: Release, item_id: str) -> Record | None:
    """Return an item's line of the public sample, or None if it has none."""
    entry = index(release).entries.get(token(item_id))
    return records(release, [entry])[0] if entry else None


def records(release: Release, entries: Iterable[Entry]) -> list[Record]:
    """Return the lines of these items."""
    found = []
    with (release.folder / _FILE).open("rb") as file:
        for entry in entries:
            file.seek(entry.start)
            found.append(json.loads(file.readline()))
    return found


@lru_cache(maxsize=16)
def _index(path: Path, _checksum: str) -> Index:
    entries, start = [], 0
    listings: dict[tuple[Group, ...], None] = {}
    with path.open("rb") as file:
        for line in file:
            found = json.loads(line)
            options = len(found["options"])
            entries.append(Entry(found["item_id"], found["kind"], found["topic"], options, start))
            start += len(line)
            # The first modelled cell is everyone's.
            for cells in (found["subgroups"], (found.get("modelled") or [])[1:]):
                listings[tuple((cell["variable"], cell["level"]) for cell in cells)] = None
    entries.sort(key=lambda entry: (not entry.topic, _natural(entry)))
    shelves: dict[str, list[Entry]] = {}
    for entry in entries:
        shelves.setdefault(entry.shelf, []).append(entry)
    by_token = {token(entry.item_id): entry for shelf in shelves.values() for entry in shelf}
    return Index(by_token, shelves, group_order.merged(listings))


def _natural(entry: Entry) -> tuple[int, str, str]:
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), entry.item_id)
    return IN_TABLES[entry.kind].order, entry.topic.casefold(), padded
