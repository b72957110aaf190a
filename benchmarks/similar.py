"""Time and peak memory of the search for near-duplicates in a large, simulated bank.

    python benchmarks/similar.py [--items N] [--identical N]

It compares by meaning if CIVIQ_EMBEDDING_MODEL names the model's folder, and else by spelling.
Each step has a process of its own, so that the peak is that of the whole job and nothing else.
"""

import argparse
import os
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any

import django

LIMIT_MB = 2_000
BATCH = 5_000


def fill(count: int, identical: int) -> None:
    """Twelve random words of the demo's items each, and one statement many times over."""
    from civiq.demo.workshop import ITEMS
    from items.table import read_items

    words = [word for row in read_items(ITEMS) for word in row.text.split()]
    chance = random.Random(count)
    texts = [" ".join(chance.choices(words, k=12)) for _ in range(count - identical)]
    texts += ["The city should open more libraries."] * identical
    chance.shuffle(texts)
    add(texts)


def add(texts: list[str]) -> None:
    from items.kinds.base import SCALE
    from items.new_items import NewItem, add_items
    from items.wording import Wording
    from studies.models import Study

    study, _ = Study.objects.get_or_create(slug="large")
    first = study.items.count()
    new = [NewItem("value", Wording(text, SCALE), f"V{n}") for n, text in enumerate(texts, first)]
    for start in range(0, len(new), BATCH):
        add_items(study=study, new=new[start : start + BATCH], by=None)


def search(label: str) -> float:
    from items.similar.models import Pair, Vector
    from studies.jobs import worker
    from studies.models import Job

    wall, cpu = time.perf_counter(), time.process_time()
    worker.run_next()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    if unfinished := Job.objects.exclude(status=Job.Status.DONE).first():
        sys.exit(f"The job is {unfinished.status}. {unfinished.message}")
    sides = Counter(side for pair in Pair.objects.values_list("earlier", "later") for side in pair)
    print(
        f"{label}, by {Vector.objects.latest('pk').method}: {wall:.1f} s, {cpu:.1f} s of CPU,"
        f" peak {peak:,.0f} MB; {sides.total() // 2:,} pairs,"
        f" at most {max(sides.values(), default=0)} for one item",
        flush=True,
    )
    return peak


def migrate() -> None:
    from django.core.management import call_command

    call_command("migrate", verbosity=0)


def alone(step: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as process:
        return process.submit(step, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--identical", type=int, default=5_000)
    args = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ |= {"CIVIQ_HOME": home, "DJANGO_SETTINGS_MODULE": "civiq.settings"}
        alone(migrate)
        alone(fill, args.items, args.identical)
        first = alone(search, f"{args.items:,} items")
        alone(add, ["Our city ought to open more libraries."])
        later = alone(search, "One more item")
    if max(first, later) > LIMIT_MB:
        sys.exit(f"The peak is over {LIMIT_MB:,} MB.")


if __name__ == "__main__":
    main()
