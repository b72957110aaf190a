"""Every staff page in the URL map, as someone with all roles."""

import logging
import re
import time
from collections.abc import Iterator
from itertools import product
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from benchmarks.scale.building import USERNAME
from items.dilemmas.study_grid import grid_of
from studies.models import Study, User

MOST_SECONDS, SLOWEST_SHOWN, REPEATS = 1, 12, 3
SHOWN, POST_ONLY = (200, 204, 302), 405
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


class Visit(NamedTuple):
    cpu: float
    clock: float
    queries: int
    address: str
    status: int

    def __str__(self) -> str:
        return f"{self.address[:60]:62}{self.cpu:6.2f}{self.clock:9.2f}{self.queries:9}"


def visit(client: Client, address: str) -> Visit:
    """The median of a few requests, each through all of Django and read to its end."""
    visits = []
    for _ in range(REPEATS):
        cpu, clock = time.process_time(), time.perf_counter()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
            for _ in response:
                pass
        cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
        visits.append(Visit(cpu, clock, len(queries), address, response.status_code))
    return sorted(visits)[REPEATS // 2]


def signed_in(user: User) -> Client:
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def walk(study: Study) -> bool:
    logging.getLogger("django.request").setLevel(logging.ERROR)
    client, rows = signed_in(User.objects.get(username=USERNAME)), rows_of(study)
    home = f"/studies/{study.slug}/"
    staff = [each for each in routes(get_resolver().url_patterns) if each.startswith("/studies/")]
    addresses = [address for route in staff for address in addresses_of(route, rows)]
    for page, query in queries_of(study).items():
        addresses[addresses.index(home + page)] += query
    visits = [visit(client, address) for address in addresses]
    pages = sorted((each for each in visits if each.status in SHOWN), reverse=True)
    unseen = [each for each in visits if each.status not in (*SHOWN, POST_ONLY)]
    print(f"\n{f'The slowest of {len(pages)} pages':62}{'CPU s':>6}{'clock s':>9}{'queries':>9}")
    print(*pages[:SLOWEST_SHOWN], sep="\n")
    print(f"The median page takes {median(each.cpu for each in pages):.3f} s of CPU.")
    for each in unseen:
        print(f"NOT SEEN: {each.address} gave {each.status}")
    return not unseen and pages[0].cpu < MOST_SECONDS


def routes(patterns: list[Any], prefix: str = "/") -> Iterator[str]:
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def addresses_of(route: str, rows: dict[str, list[Any]]) -> Iterator[str]:
    """A parameter that `rows` lacks is 1, the demo's first row. If there is none, it is told."""
    pieces = PARAMETER.split(route)
    choices = [[piece] for piece in pieces]
    for place in range(1, len(pieces), 2):
        name, words = pieces[place], "".join(pieces[:place:2]).split("/")
        own = (rows[key] for word in words if (key := f"{word} {name}") in rows)
        choices[place] = next(own, rows.get(name, [1]))
    return ("".join(map(str, chosen)) for chosen in product(*choices))


def rows_of(study: Study) -> dict[str, list[Any]]:
    """By a parameter's name, or by that and a word before it: the large study's own rows."""
    item, release = study.items.get(code="1"), study.releases.latest("pk")
    return {
        "study": [study.slug],
        "item_id": [item.pk],
        "topics pk": [item.topic_id],
        "sources pk": [item.source_id],
        "release_id": [release.pk],
        "codebook version": [release.version],
        "weighting run_id": [study.weighting_runs.latest("pk").pk],
        "scoring number": [1, study.scoring_runs.latest("number").number],
        "export_id": [study.exports.latest("pk").pk],
        "job_id": [release.job_id],
        "wave": ["main"],
        "code": ["es"],
        "language": ["en"],
        "kind": ["value"],
        "suffix": ["csv"],
        "name": ["dataset.jsonl"],
        "scoring name": ["report.html"],
        "table": ["books", "ledger"],
        "part": ["pages"],
    }


def queries_of(study: Study) -> dict[str, str]:
    """For the pages that need one, or are dearer with it. benchmarks/bank.py has more filters."""
    first, second = study.weighting_runs.order_by("-pk")[:2]
    return {
        "items/": "?q=should",
        "items/dilemmas/cell/": f"?{urlencode(grid_of(study).cells[0]._asdict())}",
        "audit-trail/": "?q=777",
        "weighting/compare/": f"?run={first.pk}&run={second.pk}",
        "weighting/analysis/main/": "?sort=hardest&page=9",
    }
