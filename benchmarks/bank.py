"""Time the bank, search, the home page and the queue at 1,000 and at 100,000 items.

    python benchmarks/bank.py [postgres://USER@localhost/postgres]

Each bank is imported from a table by a process of its own, into a throwaway SQLite file or a
throwaway database on the PostgreSQL server named, which must run on this machine under Linux. A
request goes through all of Django and is rendered. Its cost is the median CPU time of several,
the server's included, which other work on the machine disturbs less than the clock. The exit status
is 1 if a request that uses the search index takes 0.2 s, or if the cost of any other triples.
"""

import csv
import os
import random
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import accumulate
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, urlsplit

SIZES = (1_000, 100_000)
MOST_RATIO = 3
MOST_SEARCH_MS = 200
IN_SEARCH_INDEX = {"q", "kind", "difficulty", "model", "misquotes"}
REPEATS = 11
SAVE_TIMEOUT = 20
TOPICS_PER_ITEM, CATEGORIES, ITEMS_PER_SOURCE, QUOTA = 0.015, 12, 10, 3
SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]

# Every second item says "should" and the others "must". One item in all says "zeppelin".
REQUESTS = {
    "first page": "",
    "late page": "after={late}",
    "last page": f"before={2**63 - 1}",
    "kind": "kind=knowledge",
    "common status": "status=draft",
    "rare status": "status=disputed",
    "topic": "topic=Topic+7",
    "topic in another case": "topic=TOPIC+7",
    "category": "category=Category+7",
    "source": "source={source}",
    "assignee": "assignee=second",
    "difficulty": "difficulty=hard",
    "model": "model=large",
    "misquoted passage": "misquotes=on",
    "held": "held=yes",
    "not held": "held=no",
    "drafts not held": "status=draft&held=no",
    "approved and held (none)": "status=approved&held=yes",
    "topic, drafts": "topic=Topic+7&status=draft",
    "category, approved": "category=Category+7&status=approved",
    "category, drafts, late page": "category=Category+7&status=draft&after={late}",
    "assignee, disputed (none)": "assignee=second&status=disputed",
    "knowledge, approved": "kind=knowledge&status=approved",
    "value, hard (none)": "kind=value&difficulty=hard",
    "knowledge, held (none)": "kind=knowledge&held=yes",
    "rare word": "q=zeppelin",
    "common word": "q=should",
    "common word, late page": "q=should&after={late}",
    "prefix of many words": "q=bab",
    "two common words": "q=should+people",
    "two common words (none)": "q=should+must",
    "item code": "q=V-500",
    "no hit": "q=xylophone",
    "common word, disputed": "q=should&status=disputed",
    "common word, topic": "q=should&topic=Topic+7",
    "word in 1 of 100, drafts": "q=seldom&status=draft",
    "rare word, filters": "q=zeppelin&status=draft&held=no&kind=knowledge",
    "two common words, filters": "q=should+people&status=draft&held=yes&kind=value",
    "two common words, category": "q=should+people&category=Category+7",
    "prefix, filters": "q=bab&status=draft&model=small",
    "no hit, filters": "q=xylophone&status=draft&kind=value",
    "word of every item": "q=v",
    "word of every item (none)": "q=v&status=approved&held=yes",
    "eight common words": "q=should+people+strongly+disagree+neutral+agree+v+agr",
}


def write_items(path: Path, size: int) -> None:
    """Sentences of 14 words, most of them drawn by Zipf's law from 30,000."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdfgklmnprst" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        options = [f"option_{number}" for number in range(1, 6)]
        others = ["answer", "difficulty", "topic", "source_title", "passage", "model"]
        table.writerow(["item_id", "text", *options, *others])
        for n in range(size):
            said = ["should" if n % 2 else "must", "people" if n % 3 else "towns"]
            said += ["zeppelin"] * (n == size - 7) + ["seldom"] * (n % 100 == 9)
            said += rng.choices(words, cum_weights=weights, k=12)
            topic = int(n * TOPICS_PER_ITEM)
            if topic % 15 == 14:
                rest = [*rng.sample(words[:9000:7], 1), "two", "three", "four", ""]
                rest += [1, rng.choice(["easy", "medium", "hard"])]
                passage = "Words that it lacks" if n % 20 == 0 else "What the source says"
            else:
                rest, passage = [*SCALE, "", ""], ""
            origin = [f"Source {n // ITEMS_PER_SOURCE}", passage, "small" if n % 4 else "large"]
            table.writerow([f"V-{n}", " ".join(said), *rest, f"Topic {topic}", *origin])


def keep_writing(database: str, pipe: Connection) -> None:
    """Take the write lock again and again, as respondents do, and send back the longest wait."""
    connection, longest = sqlite3.connect(database, timeout=3600, isolation_level=None), 0.0
    pipe.send("ready")
    while not pipe.poll(0.05):
        start = time.perf_counter()
        connection.execute("BEGIN IMMEDIATE")
        connection.execute("COMMIT")
        longest = max(longest, time.perf_counter() - start)
    pipe.send(longest)


@contextmanager
def writer_beside() -> Iterator[list[float]]:
    """Once the block is over, the list holds the longest wait of `keep_writing`."""
    ours, theirs = Pipe()
    database = f"{os.environ['CIVIQ_HOME']}/db.sqlite3"
    get_context("spawn").Process(target=keep_writing, args=(database, theirs), daemon=True).start()
    ours.recv()
    waits: list[float] = []
    yield waits
    ours.send("stop")
    waits.append(ours.recv())


def review(study: Any, first: Any, second: Any) -> None:
    """Four topics in five have met their quota. In the rest, `first` approved every other item."""
    from django.db import transaction
    from django.db.models import F

    from items import quotas
    from items.models import Item

    with transaction.atomic():
        for number, topic in enumerate(study.topics.order_by("pk")):
            ids = list(topic.items.order_by("pk").values_list("pk", flat=True))
            topic.category = f"Category {number % CATEGORIES}"
            topic.quota = None if number % 5 == 4 else QUOTA
            topic.save()

            def change(some: list[int], **values: object) -> None:
                Item.objects.filter(pk__in=some).update(**values)

            approved = {"second_editor": second, "approved_revision": F("current_revision")}
            change(ids[:QUOTA], status="approved", lane=0, first_editor=first, **approved)
            if topic.quota is None:
                change(ids[4::2], status="reviewed", lane=3, first_editor=first)
                change(ids[5:15:2], lane=1, assignee=second)
                change(ids[3:4], status="disputed", lane=0)
            quotas.refresh(topic)


@contextmanager
def throwaway_database(server: str) -> Iterator[str]:
    """Yield a DATABASE_URL for an empty database on the server. With no server, it is blank."""
    if not server:
        yield ""
        return
    import psycopg

    name = f"civiq_bank_benchmark_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            parts = urlsplit(server)
            yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def cpu_seconds() -> float:
    """Return the CPU time of this process, plus that of the PostgreSQL process that serves it."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time()
    used = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text()
    return time.process_time() + int(used.split()[0]) / 1e9


def cost(work: Callable[[], object]) -> float:
    def once() -> float:
        start = cpu_seconds()
        work()
        return 1000 * (cpu_seconds() - start)

    return median(once() for _ in range(REPEATS))


def report(label: str, work: Callable[[], object]) -> None:
    # Only SQLite makes every other writer wait.
    with nullcontext([]) if os.environ["DATABASE_URL"] else writer_beside() as waits:
        clock, cpu = time.perf_counter(), cpu_seconds()
        work()
        clock, cpu = time.perf_counter() - clock, cpu_seconds() - cpu
    said = f"{label}: {clock:.1f} s ({cpu:.1f} s of CPU)"
    for wait in waits:
        said += f"; a writer waited {wait:.1f} s"
        said += ", SO A SAVE WOULD HAVE FAILED" * (wait >= SAVE_TIMEOUT)
    print(said, flush=True)


def open_site(home: Path, database: str) -> None:
    os.environ.update(CIVIQ_HOME=str(home), DJANGO_SETTINGS_MODULE="civiq.settings")
    # Parallel workers would do work that `cpu_seconds` does not see.
    os.environ.update(DATABASE_URL=database, PGOPTIONS="-c max_parallel_workers_per_gather=0")
    from civiq.database import open_database

    open_database(may_found=True)
    from django.core.management import call_command

    call_command("collectstatic", verbosity=0, interactive=False)


def measure(size: int, home: Path, database: str) -> dict[str, float]:
    open_site(home, database)
    from django.db import connection
    from django.test import Client

    from items.bank import bulk_actions
    from items.bank.exchange import export_items, import_items
    from items.bank.imports import MOST_CHANGED
    from items.page import batches
    from items.review import queue
    from items.sources.models import Source
    from studies.accounts import staff
    from studies.models import Role, Study

    study = Study.objects.create(slug="bench", name="Benchmark")
    lead, first, second = (
        staff.add(study=study, username=name, roles=[role], by=None)
        for name, role in (("lead", Role.LEAD), ("first", Role.EDITOR), ("second", Role.EDITOR))
    )
    sources = Source.objects.bulk_create(
        Source(study=study, title=f"Source {n}", digest=str(n), text="What the source says. " * 200)
        for n in range(size // ITEMS_PER_SOURCE)
    )
    table = home / "items.csv"
    write_items(table, size)
    report(f"Import {size:,}", lambda: import_items(study=study, path=table, by=None))
    report("  again", lambda: import_items(study=study, path=table, by=None))
    report("  export", lambda: export_items(study=study, path=home / "out.csv", by=None))
    review(study, first, second)
    if database:
        # PostgreSQL does this by itself about a minute after an import, which would split the run.
        connection.cursor().execute("VACUUM ANALYZE")

    def request(user: Any, address: str) -> float:
        client = Client(SERVER_NAME="localhost")
        client.force_login(user)
        reply = client.get(f"/studies/bench/{address}")
        assert reply.status_code == 200, address
        assert b"errorlist" not in reply.content, address
        return cost(lambda: client.get(f"/studies/bench/{address}"))

    places = {"late": study.items.latest("pk").pk - size // 5, "source": sources[50].pk}
    costs = {name: request(lead, f"items/?{q.format(**places)}") for name, q in REQUESTS.items()}
    costs["home page, lead"] = request(lead, "")
    costs["home page, first editor"] = request(first, "")
    costs["home page, second editor"] = request(second, "")
    costs["queue, first editor"] = request(first, "review/")
    costs["queue, second editor"] = request(second, "review/")
    costs["queue.draw alone"] = cost(lambda: queue.draw(study=study, editor=first))
    costs["queue.waiting alone"] = cost(lambda: queue.waiting(study=study, editor=first))

    ids = list(study.items.order_by("pk").values_list("pk", flat=True)[: bulk_actions.MOST_ITEMS])
    lines = table.read_text().splitlines()[: MOST_CHANGED + 1]
    table.write_text("\n".join([lines[0], *(line.replace(",", ",Now ", 1) for line in lines[1:])]))
    again = {"study": study, "path": table, "revise": True, "by": None}
    report(f"  reword {MOST_CHANGED:,}", lambda: import_items(**again))
    chosen = {"study": study, "item_ids": ids, "by": lead}
    report(f"  reject {len(ids):,}", lambda: bulk_actions.reject(reason="Benchmark", **chosen))
    report(f"  undo {len(ids):,}", lambda: batches.undo(batch=study.batches.get(), by=lead))
    report(f"  move {len(ids):,}", lambda: bulk_actions.move(topic="Elsewhere", **chosen))
    return costs


def is_too_slow(name: str, small: float, large: float) -> bool:
    if IN_SEARCH_INDEX & set(parse_qs(REQUESTS.get(name, ""))):
        return large >= MOST_SEARCH_MS
    return large >= MOST_RATIO * small


def main(server: str = "") -> int:
    results = []
    for size in SIZES:
        with (
            TemporaryDirectory() as home,
            throwaway_database(server) as database,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            results.append(process.submit(measure, size, Path(home), database).result())
    small, large = results
    print(f"\n{'Milliseconds of CPU':32}{SIZES[0]:>9,}{SIZES[1]:>9,}    Ratio")
    for name in small:
        print(f"{name:32}{small[name]:9.1f}{large[name]:9.1f}{large[name] / small[name]:9.2f}")
    return int(any(is_too_slow(name, small[name], large[name]) for name in small))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
