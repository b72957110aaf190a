"""Read the topics table, which has one topic a row."""

import math
from pathlib import Path

from items.topics.models import Topic
from items.topics.pool import MAX_AT_ONCE, NewTopic
from tabular.errors import InputError
from tabular.header import name_key
from tabular.label_match import fold
from tabular.messages import quoted
from tabular.reader import read_table

COLUMNS = ("topic", "pool", "category", "quota")

_POOLS = {name_key(said): pool.value for pool in Topic.Pool for said in (pool.value, pool.label)}


def read_topics(
    path: Path, *, name: str | None = None, pool: str = "", category: str = ""
) -> list[NewTopic]:
    """Read and check a topics table. `pool` and `category` stand in where a row gives none."""
    table = read_table(path, required=COLUMNS[:1], optional=COLUMNS[1:], name=name, wording="topic")
    if table.frame.empty:
        raise InputError(f"{table.name} has a header but no topics.")
    if len(table.frame) > MAX_AT_ONCE:
        raise InputError(f"{table.name} has more than the limit of {MAX_AT_ONCE:,} topics.")
    frame = table.frame.reindex(columns=COLUMNS, fill_value="")
    numbers = table.numbers("quota") if table.find("quota") else [math.nan] * len(frame)
    found: dict[str, tuple[int, NewTopic]] = {}
    for (row, cells), number in zip(frame.to_dict("index").items(), numbers, strict=True):
        if cells["pool"] and name_key(cells["pool"]) not in _POOLS:
            said = quoted(cells["pool"])
            raise table.error(row, f"{said} is no pool; use timely, conflict or knowledge")
        if cells["quota"] and (number % 1 or "%" in cells["quota"]):
            raise table.error(row, f"quota {quoted(cells['quota'])} is not a whole number")
        topic = NewTopic(
            cells["topic"],
            _POOLS.get(name_key(cells["pool"]), pool),
            cells["category"] or category,
            int(number) if cells["quota"] else None,
        )
        if fault := topic.fault():
            raise table.error(row, fault)
        first, earlier = found.setdefault(fold(topic.name), (row, topic))
        if _details(earlier) != _details(topic):
            raise table.error(row, f"{quoted(topic.name)} is in row {first} with other details")
    return [topic for _, topic in found.values()]


def _details(topic: NewTopic) -> tuple[str, str, int | None]:
    return topic.pool, fold(topic.category), topic.quota
