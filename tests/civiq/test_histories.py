"""Seeded histories of one site, in which everything that can happen to a study is mixed.

People answer, are imported, imported again and withdraw; staff reweigh and release; the operator
backs up, loses the database and restores. Whatever the order, no withdrawn person returns, and no
two releases differ in a figure that fewer than ten people account for. The test knows who is who,
and works every figure out for itself.
"""

import json
import random
from collections import Counter
from itertools import combinations, count
from statistics import median

import pytest

from tests.civiq.history_steps import ITEMS
from tests.fixtures.study import SCALE, write_rows

pytestmark = pytest.mark.django_db

AGES, TRADES = ("Under 40", "40 or over"), ("Fishing", "Other")
EVERYONE = ("", "")


class History:
    def __init__(self, site, seed):
        self.site, self.rng, self.names = site, random.Random(seed), count()
        self.levels = {}  # Each person's demographics.
        self.files = {}  # By import, the people of its file under their ids.
        self.withdrawn = {}  # With the key that each had.
        self.backups, self.releases, self.young = [], {}, 0.25
        site.run("django", "migrate")
        site.run("django", "collectstatic", "--no-input")
        self.call("build")
        self.look()

    def call(self, step, *arguments):
        call = f"history_steps.{step}(*{arguments})"
        code = f"import json; from tests.civiq import history_steps; print(json.dumps({call}))"
        return json.loads(self.site.run("django", "shell", "--no-imports", "-c", code))

    def look(self):
        state = self.call("state")
        self.people, self.imports = state["people"], state["imports"]
        assert not self.withdrawn.keys() & self.people.keys(), "Someone who withdrew is back."

    def newcomers(self, how_many):
        found = {}
        while len(found) < how_many:
            if (person := "".join(self.rng.choices("12345", k=len(ITEMS)))) not in self.levels:
                trade = self.rng.choices([*TRADES, ""], [12, 8, 1])[0]
                levels = {"age": self.rng.choice(AGES)} | ({"trade": trade} if trade else {})
                self.levels[person] = found[person] = levels
        return found

    def answer(self, how_many=None):
        self.call("answer", self.newcomers(how_many or self.rng.choice([1, 2, 9, 12, 30])))

    def bring(self, how_many=None):
        self._import(self._under_new_ids(self.newcomers(how_many or self.rng.choice([3, 40]))))

    def bring_again(self):
        """Remove an import, and bring its file again with one of the changes that people make."""
        if not self.imports:
            return self.bring()
        name = self.rng.choice(self.imports)
        self.site.run("answers", "remove", name, "--study=harbour")
        rows = dict(self.files[name])  # It still has those who withdrew.
        change = self.rng.choice(["one fewer", "one more", "new ids"])
        if change == "one more":
            rows |= self._under_new_ids(self.newcomers(1))
        elif len(rows.keys()) > 2:
            del rows[self.rng.choice(list(rows))]
        if change == "new ids":  # Whoever renames people must leave the withdrawn out themselves.
            rows = self._under_new_ids([p for p in rows.values() if p not in self.withdrawn][::-1])
        return self._import(rows)

    def _under_new_ids(self, people):
        return {f"p{next(self.names)}": person for person in people}

    def _import(self, people):
        if set(people.values()) <= self.withdrawn.keys():
            return
        self.files[name := f"Panel {next(self.names)}"] = people
        rows = [
            {"id": given, "trade": ""}
            | self.levels[person]
            | {item: SCALE[int(option) - 1] for item, option in zip(ITEMS, person, strict=True)}
            for given, person in people.items()
        ]
        file = write_rows(self.site.work / "panel.csv", rows)
        statement = ("--name", name, "--source=A panel.", "--consent=Yes.", "--study=harbour")
        self.site.run("answers", "import", file, *statement)

    def withdraw(self):
        person = self.rng.choice(sorted(self.people))
        self.withdrawn[person] = self.people[person]
        for name in self.imports:
            for given in (given for given, who in self.files[name].items() if who == person):
                return self.site.run("answers", "withdraw", name, given, "--study=harbour")
        return self.call("withdraw", self.people[person])

    def reweigh(self):
        self.young = self.rng.choice([share for share in (0.25, 0.26, 0.6) if share != self.young])

    def release(self):
        made = self.call("release", dict(zip(AGES, (self.young, 1 - self.young), strict=True)))
        print("released" if made else "all hidden", self.young, len(self.people))
        if made is None:
            return
        assert made["version"] not in self.releases, "A release's number is used twice."
        self.releases[made["version"]] = made | {"young": self.young}

    def back_up(self):
        self.backups.append(self.site.back_up())

    def restore(self):
        if self.rng.random() < 0.5:
            self.site.lose_database()
        self.site.run("restore", self.rng.choice(self.backups), "--replace")
        self.site.run("django", "collectstatic", "--no-input")

    def figures(self, release):
        """Yield each shown cell, its shares, and the release that is said to be behind them."""
        for item in release["items"]:
            cells = {(each["variable"], each["level"]): each for each in item["subgroups"]}
            for cell, shown in (cells | {EVERYONE: item} if item["shares"] else {}).items():
                yield (item["item_id"], cell), shown["shares"], shown["figures_from"]

    def behind(self, cell, version):
        variable, level = cell
        weights = self.releases[version]["weights"].items()
        return {p: w for p, w in weights if self.levels[p].get(variable, "") == level}


def accountable(old, new):
    """Return the effective number of people who account for the change between two weightings."""
    ratios = [new[person] / old[person] for person in old.keys() & new.keys()]
    scale = median(ratios) if ratios else 1
    change = [new.get(person, 0) - scale * old.get(person, 0) for person in old | new]
    if max(map(abs, change)) < 1e-9:
        return 0
    return sum(map(abs, change)) ** 2 / sum(each**2 for each in change)


def check_releases(history):
    """Return how many pairs of figures were repeated, and how many had changed."""
    shown, seen = {}, Counter()
    for release in history.releases.values():
        for (item, cell), shares, source in history.figures(release):
            weights = history.behind(cell, source)
            assert len(weights) >= 30, (item, cell, source)
            for option, share in enumerate(shares, 1):
                chose = (w for p, w in weights.items() if p[ITEMS.index(item)] == str(option))
                assert share == pytest.approx(sum(chose) / sum(weights.values()), abs=0.00501)
            assert history.releases[source]["young"] == release["young"], "A stale weighting."
            shown.setdefault((item, cell), []).append((shares, source))
    for (item, cell), figures in shown.items():
        for (shares, one), (others, another) in combinations(figures, 2):
            seen[is_same := shares == others] += 1
            if not is_same:
                old, new = history.behind(cell, one), history.behind(cell, another)
                assert accountable(old, new) >= 10 - 1e-6, (item, cell, one, another)
    return seen[True], seen[False]


# Each round has every step, in an order of its own.
ROUND = ["answer", "bring", "bring_again", "withdraw", "withdraw", "reweigh", "back_up", "restore"]
ROUND += ["release"] * 4


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 2), *(pytest.param(n, 4, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_no_release_tells_of_a_few_people_and_nobody_who_withdrew_returns(sites, seed, rounds):
    history = History(sites.empty(), seed)
    history.answer(60), history.bring(70), history.release(), history.back_up(), history.look()
    for _ in range(rounds):
        for step in history.rng.sample(ROUND, len(ROUND)):
            print(step)
            getattr(history, step)()
            if step not in ("release", "reweigh", "back_up"):
                history.look()
    repeated, changed = check_releases(history)
    print(f"{repeated} pairs of figures are the same, and {changed} differ")
    assert min(repeated, changed) > 0
    assert history.call("traces", list(history.withdrawn.values())) == []
    for copy in history.site.replaced():
        if (copy.home / "db.sqlite3").exists():
            history.site = copy
            assert not {*history.withdrawn.values()} & {*history.call("present").values()}
