"""The cost of handing out a block from 10,000 items, with few and with many stored answers."""

import argparse
import random
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from statistics import mean
from typing import Any
from unittest.mock import patch

from django.db import connection, connections, transaction
from django.db.models import F

from benchmarks.survey import study
from benchmarks.survey.arrivals import Arrivals
from surveys import keys, sql
from surveys.assignment import mix, next_block, provisional_weights, recount, wanted
from surveys.kinds import FIELDED
from surveys.models import Link, Respondent
from surveys.respondent import answers

ITEMS, FEW, MANY = 10_000, 10_000, 1_000_000
BLOCK, USUAL_BLOCKS, VETERANS, VETERAN_BLOCKS = 10, 10, 10, 60
ROUNDS = 150
# CPU time wavers, and a larger file misses more caches. The count of SQLite's steps does neither.
MOST_CPU_RATIO, MOST_STEP_RATIO = 1.25, 1.05

_BLOCK = """
INSERT INTO surveys_block (id, respondent_id, wave_id, number, weight, is_finished)
VALUES (%s, %s, %s, %s, 1, TRUE)
"""
_ANSWER = """
INSERT INTO surveys_answer (id, respondent_id, block_id, position, item_id, revision_id, language,
    repeat, "order", part, status, value, comprehension, turn)
VALUES (%s, %s, %s, %s, %s, %s, 'en', 0, '[1, 2, 3, 4]', 1, 'answered', '2', '', 1)
"""


class Filler:
    """Stores answers by raw inserts. Veterans have answered the 600 least covered items."""

    def __init__(self, link: Link) -> None:
        self.link, self.rng = link, random.Random(0)
        self.arrivals = Arrivals.draw(MANY // BLOCK, most_blocks=1, seed=0)
        self.wordings = list(link.study.tallies.order_by("pk").values_list("item", "revision"))
        self.consent = link.study.consents.get()

    def person(self, **more: Any) -> Respondent:
        said = self.arrivals.demographics(self.rng.randrange(MANY // BLOCK))
        known = {"study": self.link.study, "link": self.link, "consent": self.consent}
        return Respondent.objects.create(pk=keys.random_key(), demographics=said, **known, **more)

    def veterans(self) -> list[Respondent]:
        return self._store([self.wordings[: VETERAN_BLOCKS * BLOCK]] * VETERANS)

    def others(self, answers: int) -> None:
        each = USUAL_BLOCKS * BLOCK
        self._store([self.rng.sample(self.wordings, each) for _ in range(answers // each)])

    def recount(self) -> None:
        recount.recount_places(self.link.study)
        recount.recount_tallies(self.link.study)
        # The dearest case: a veteran's search has to pass over all that they have answered.
        rest = self.link.study.tallies.filter(pk__gte=self.wordings[VETERAN_BLOCKS * BLOCK][1])
        rest.update(**{name: F(name) + 1000 for name in ("weights", "squares", "size")})
        mix.current(self.link.study.pk, random.Random(0))

    @transaction.atomic
    def _store(self, answered: list[list[tuple[int, int]]]) -> list[Respondent]:
        people, blocks, answers = [self.person(place="held") for _ in answered], [], []
        for person, wordings in zip(people, answered, strict=True):
            for place, wording in enumerate(wordings):
                number, position = divmod(place, BLOCK)
                if not position:
                    blocks.append((keys.random_key(), person.pk, self.link.wave_id, number + 1))
                key = blocks[-1][0] // 2 + position
                answers.append((key, person.pk, blocks[-1][0], position + 1, *wording))
        sql.run_each(_BLOCK, blocks)
        sql.run_each(_ANSWER, answers)
        return people


def steps(work: Callable[[], object]) -> int:
    """The instructions that SQLite's virtual machine runs."""
    taken: list[None] = []
    connection.connection.set_progress_handler(lambda: taken.append(None), 1)
    work()
    connection.connection.set_progress_handler(None, 1)
    return len(taken)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> bool:
    filler = Filler(study.open_survey("bench", items=ITEMS, checks=5))
    # Nothing has enough in either database, so both deal the same mix, audited items included.
    sizes = dict.fromkeys(FIELDED, wanted.SIZES[1])
    wanted.set_sizes(study=filler.link.study, sizes=sizes, by=None)
    veterans = filler.veterans()
    filler.others(FEW - VETERANS * VETERAN_BLOCKS * BLOCK)
    filler.recount()
    few, many = _copy_of_database(), connections["default"]
    sql.run("PRAGMA cache_size=-1000000")
    filler.others(MANY - FEW)
    filler.recount()
    many.close()  # the next connection has the product's own settings
    cpu, work = defaultdict(list), defaultdict(list)
    # The databases take turns, so that other work on the machine disturbs both alike.
    for turn in range(ROUNDS):
        for database in (few, many):
            connections["default"] = database
            people = {"a newcomer": filler.person(), "after 600 answers": veterans[turn % VETERANS]}
            for who, person in people.items():
                hand = partial(
                    next_block.hand_out,
                    respondent=person,
                    link=filler.link,
                    language="en",
                    rng=random.Random(turn),
                )
                if turn < VETERANS:
                    work[who, database].append(steps(hand))
                else:
                    cpu[who, database].append(_milliseconds(hand))
                answers.save(block_id=hand(), said={}, finish=True)
    print(f"{'Stored answers':40}{FEW:>10,}{MANY:>12,}{'ratio':>8}")
    is_met = True
    for unit, costs, most in (("ms of CPU", cpu, MOST_CPU_RATIO), ("steps", work, MOST_STEP_RATIO)):
        for who in people:
            small, large = mean(costs[who, few]), mean(costs[who, many])
            print(f"{f'{who}, {unit}':40}{small:10.1f}{large:12.1f}{large / small:8.2f}")
            is_met &= large <= most * small
    _time_mix(filler.link)
    _time_reweighing(filler.link)
    return is_met


def _copy_of_database() -> Any:
    copy = connections["default"].copy()
    copy.settings_dict["NAME"] = f"{copy.settings_dict['NAME']}-few"
    with closing(sqlite3.connect(copy.settings_dict["NAME"])) as target:
        connection.connection.backup(target)
    return copy


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def _time_mix(link: Link) -> None:
    each, blocks = _milliseconds(partial(mix.afresh, link.study.pk)), ITEMS // mix.TALLIES_PER_BLOCK
    print(f"\nRenewing the mix, once in {blocks} blocks: {each:.0f} ms of CPU")


def _time_reweighing(link: Link) -> None:
    store, holds = provisional_weights._store, []
    with patch.object(
        provisional_weights, "_store", lambda *a: holds.append(_milliseconds(partial(store, *a)))
    ):
        total = _milliseconds(partial(provisional_weights.reweigh, link.study.pk, pause=0))
    print(f"Reweighing all {MANY:,} answers: {total / 1000:.0f} s of CPU,", end=" ")
    print(f"and at most {max(holds):.0f} ms of it in one transaction")
