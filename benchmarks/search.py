"""Time the search box and its page of results at 100,000 items and 10,000 sources.

    python -m benchmarks.search [postgres://USER@localhost/postgres]

The items, the database and the cost of a request are those of `bank.py`. Every source's title has
a letter outside ASCII, which is the slower case. The exit status is 1 if any search takes 0.2 s.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import bank

ITEMS, SOURCES, STAFF = 100_000, 10_000, 50
# Each search, with something that its reply must show. Every source's title has "council".
SEARCHES = {
    "rare word": ("zeppelin", "V-99993"),
    "common word": ("should", "V-1 "),
    "two common words": ("should people", "V-1 "),
    "two common words (none)": ("should must", "matches"),
    "eight common words": ("should people strongly disagree neutral agree v agr", "V-1 "),
    "one letter": ("v", "V-0 "),
    "a letter that begins many words": ("b", "Items"),
    "common word and that letter": ("should b", "Items"),
    "two letters": ("ba", "Sources"),
    "start of a rare word": ("zep", "V-99993"),
    "start of a common word": ("sho", "V-1 "),
    "start of many words": ("bab", "Items"),
    "common word, unfinished word": ("should pe", "V-1 "),
    "common word, unfinished rare word": ("should ze", "V-99993"),
    "word of every item, unfinished (none)": ("v qx", "matches"),
    "item code": ("V-73512", "V-73512"),
    "short item code": ("v-7", "V-7 "),
    "topic": ("topic 1234", "/topics/"),
    "word of every topic": ("topic", "/topics/"),
    "word of every source": ("council", "/sources/"),
    "word of the oldest source": ("dirigible", "/sources/"),
    "middle of a word of every source (none)": ("ouncil", "matches"),
    "person": ("editor-7", "/staff/"),
    "page": ("invite", "/staff/"),
    "no hit": ("xylophone", "matches"),
}


def build(home: Path) -> Any:
    """Fill a study, and return its lead."""
    from items.bank.exchange import import_items
    from items.sources.models import Source
    from studies.accounts import staff
    from studies.models import Role, Study

    study = Study.objects.create(slug="bench", name="Benchmark")
    for number in range(STAFF):
        staff.add(study=study, username=f"editor-{number}", roles=[Role.EDITOR], by=None)
    bank.write_items(table := home / "items.csv", ITEMS)
    import_items(study=study, path=table, by=None)
    rng = random.Random(0)
    words = study.items.values_list("current_revision__text", flat=True)[:1000]
    vocabulary = " ".join(words).split()[2:]
    vocabulary = [word for word in vocabulary if word not in ("should", "must")]
    Source.objects.bulk_create(
        Source(
            study=study,
            title=f"The council’s {' '.join(rng.choices(vocabulary, k=9))}{' dirigible' * (not n)}",
            outlet=f"Crónica {n % 20}",
            digest=str(n),
            text="What the source says. " * 200,
        )
        for n in range(SOURCES)
    )
    return staff.add(study=study, username="lead", roles=[Role.LEAD], by=None)


def measure(home: Path, database: str) -> float:
    """Print what each search costs, and return the most milliseconds of CPU that any took."""
    bank.open_site(home, database)
    from django.db import connection
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(build(home))
    if database:
        connection.cursor().execute("VACUUM ANALYZE")
    print(f"{'Milliseconds':42}{'Box, CPU':>10}{'clock':>8}{'Page, CPU':>11}{'clock':>8}")
    slowest = 0.0
    for name, (typed, shown) in SEARCHES.items():
        row = f"{name:42}"
        for address in ("search/suggestions/", "search/"):
            ask = partial(client.get, f"/studies/bench/{address}", {"q": typed})
            assert shown in ask().text, name
            clocks: list[float] = []
            cpu = bank.cost(partial(_clocked, ask, clocks))
            slowest = max(slowest, cpu)
            row += f"{cpu:10.0f}{median(clocks):8.0f} "
        print(row, flush=True)
    connection.close()
    return slowest


def _clocked(ask: Any, clocks: list[float]) -> None:
    start = time.perf_counter()
    ask()
    clocks.append(1000 * (time.perf_counter() - start))


def main(server: str = "") -> int:
    with TemporaryDirectory() as home, bank.throwaway_database(server) as database:
        return int(measure(Path(home), database) >= bank.MOST_SEARCH_MS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
