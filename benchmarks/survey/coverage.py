"""How many answers it takes until every item has its effective size, by way of assignment."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from django.db.models import Min

from benchmarks.survey import study
from benchmarks.survey.arrivals import Arrivals
from surveys import keys, sql
from surveys.assignment import dif_audit, next_block, provisional_weights, spares, wanted
from surveys.export.services import export_study
from surveys.models import Link, Respondent
from surveys.pace.simulated_time import let_pass
from surveys.respondent import answers
from tabular.reader import read_table
from tabular.writer import write_table
from weighting.pipeline import Inputs, Options, weigh_files

LEAST_SAVING = 0.15
BLOCK = 10
# The worker's chores come round once a minute, in which a busy hall takes this many people in.
PEOPLE_PER_CHORE = 25

# A block takes about a minute and a half, in which this many more people come.
PEOPLE_PER_BLOCK = 40
# One person in this many has no signal after their first block, and answers their spare ones.
OFFLINE_ONE_IN = 4

# Takes in the person with this number, who will answer so many blocks. It gives the answers that
# came in meanwhile, each as the numbers of its person and its item.
Assign = Callable[[int, int], list[tuple[int, int]]]


@dataclass(frozen=True)
class Outcome:
    """Answers per item, and then the least effective size that `civiq weigh` finds."""

    random: float
    fewest_first: float
    civiq: float
    provisional: float  # when the tallies first called every item covered; nan if they never did
    least_size: float

    @property
    def saving(self) -> float:
        return 1 - self.civiq / self.random


class Field:
    """The real code on the real database. Every phone keeps its spare blocks topped up."""

    def __init__(
        self, link: Link, arrivals: Arrivals, *, size: int, seed: int, reweighs: bool
    ) -> None:
        self.link, self.arrivals, self.size, self.reweighs = link, arrivals, size, reweighs
        self.rng, self.consent = random.Random(seed), link.study.consents.get()
        self.numbers = {pk: int(code) for pk, code in link.study.items.values_list("pk", "code")}
        self.answers, self.answers_when_covered = 0, 0
        self.due = defaultdict[int, list[tuple[int, Respondent]]](list)

    def assign(self, person: int, blocks: int) -> list[tuple[int, int]]:
        if self.reweighs and person % PEOPLE_PER_CHORE == 0:
            provisional_weights.reweigh_where_due(pause=0)
        respondent = Respondent.objects.create(
            pk=keys.random_key(),
            study=self.link.study,
            link=self.link,
            consent=self.consent,
            demographics=self.arrivals.demographics(person),
        )
        for block in range(blocks):
            self.due[person + block * PEOPLE_PER_BLOCK].append((person, respondent))
        given = [
            (who, item)
            for who, each in self.due.pop(person)
            for item in self._answer(each, is_offline=who != person and who % OFFLINE_ONE_IN == 0)
        ]
        self.answers += len(given)
        if not self.answers_when_covered and self._tallies_say_covered():
            self.answers_when_covered = self.answers
        return given

    def _answer(self, respondent: Respondent, *, is_offline: bool) -> list[int]:
        """Answer one block, and give the numbers of its items."""
        link, rng = self.link, self.rng
        block: int | None
        if is_offline and (held := spares.of(respondent.pk)):
            block = held[0].pk
        else:
            block = next_block.hand_out(respondent=respondent, link=link, language="en", rng=rng)
            spares.top_up(respondent=respondent, link=link, language="en", rng=rng)
        assert block is not None
        let_pass(key=respondent.pk)
        said = dict.fromkeys(range(1, BLOCK + 1), answers.Said(1))
        answers.save(block_id=block, said=said, finish=True)
        asked = "SELECT item_id FROM surveys_answer WHERE block_id = %s"
        return [self.numbers[item] for (item,) in sql.rows(asked, block)]

    def _tallies_say_covered(self) -> bool:
        if self.answers < self.size * len(self.numbers):
            return False
        return self.link.study.tallies.aggregate(least=Min("size"))["least"] >= self.size

    def least_size(self) -> float:
        with TemporaryDirectory() as name:
            folder = Path(name, "export")
            export_study(study=self.link.study, folder=folder, by=None)
            files = [folder / f"{n}.csv" for n in ("respondents", "targets", "responses", "items")]
            # These people all answer alike, which the quality rules would flag.
            people = read_table(files[0], required=("excluded",)).frame
            write_table(people.drop(columns="excluded"), files[0])
            dataset = weigh_files(Inputs(*files), Options()).dataset()
        return min(item.effective_n or 0 for item in dataset)


def baseline(items: int, seed: int, *, fewest_first: bool) -> Assign:
    """Nobody gets an item twice, and two kinds that want one size each get half a block."""
    rng, counts = np.random.default_rng([seed, 1]), np.zeros(items)

    def assign(person: int, blocks: int) -> list[tuple[int, int]]:
        rank, each = rng.random(items) + fewest_first * counts, blocks * BLOCK // 2
        chosen = np.concatenate([2 * np.argsort(rank[kind::2])[:each] + kind for kind in (0, 1)])
        counts[chosen] += 1
        return [(person, item) for item in chosen.tolist()]

    return assign


def answers_needed(assign: Assign, arrivals: Arrivals, *, items: int, size: int) -> float:
    """Per item, until the final weights give every item its size. Checked at each whole number."""
    who: list[int] = []
    what: list[int] = []
    due = size
    for person, blocks in enumerate(arrivals.blocks.tolist()):
        for answerer, answered in assign(person, blocks):
            who.append(answerer)
            what.append(answered)
        if len(what) < due * items:
            continue
        due = len(what) // items + 1
        if (weights := arrivals.final_weights(person + 1)) is not None:
            each, item = weights[who], np.array(what)
            sums, squares = (np.bincount(item, each**power, items) for power in (1, 2))
            if (sums**2 >= size * squares).all() and squares.all():
                return len(what) / items
    raise RuntimeError("The arrivals ran out before every item was covered.")


def simulate(*, items: int, size: int, seed: int, reweighs: bool = True) -> Outcome:
    arrivals = Arrivals.draw(items * size // 2, most_blocks=items // BLOCK, seed=seed)
    link = study.open_survey(f"seed-{seed}", items=items, seed=seed)
    wanted.set_sizes(study=link.study, sizes={"value": size, "knowledge": size}, by=None)
    dif_audit.set_count(study=link.study, count=0, by=None)
    field = Field(link, arrivals, size=size, seed=seed, reweighs=reweighs)
    ways = [baseline(items, seed, fewest_first=each) for each in (False, True)] + [field.assign]
    # Keys decide the order in which sums are added up, and so their last digits.
    chance = random.Random(f"keys {seed}")
    with patch.object(keys, "random_key", lambda: chance.getrandbits(63)):
        needed = [answers_needed(way, arrivals, items=items, size=size) for way in ways]
    provisional = field.answers_when_covered / items or float("nan")
    return Outcome(*needed, provisional, field.least_size())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--items", type=int, default=1000, help="a multiple of 10 (default: 1000)")
    parser.add_argument("--size", type=int, default=219, help="default: 219")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="default: 0")
    parser.add_argument("--no-reweighing", action="store_true", help="keep the first weights")


def run(args: argparse.Namespace) -> bool:
    sql.run("PRAGMA synchronous=OFF")
    print(f"Answers per item until all {args.items} have an effective size of {args.size}\n")
    titles = ("seed", "random", "fewest first", "civiq", "provisional", "least size", "saving")
    print("".join(f"{title:>14}" for title in titles))
    outcomes = []
    for seed in args.seeds:
        found = simulate(
            items=args.items, size=args.size, seed=seed, reweighs=not args.no_reweighing
        )
        figures = "".join(f"{figure:14.1f}" for figure in astuple(found))
        print(f"{seed:14}{figures}{found.saving:14.1%}", flush=True)
        outcomes.append(found)
    print(f"\nMean saving: {mean(each.saving for each in outcomes):.1%}")
    return all(each.saving >= LEAST_SAVING and each.least_size >= args.size for each in outcomes)
