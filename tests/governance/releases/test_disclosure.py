"""The rules for one item's cells, against people whose identities and weights the test knows."""

import random
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pytest

from governance.releases.disclosure import band, band_label
from governance.releases.figures import Basis, Comparison, Past
from governance.releases.public_sample import draw
from weighting.dataset import DatasetItem
from weighting.estimation.subgroups import Grouping
from weighting.runs.membership import Membership


@dataclass(frozen=True)
class Person:
    """`name` is who they really are. The rules see only their `id`."""

    name: str
    id: str
    faith: str
    answer: int
    weight: float = 1
    town: str = ""


@dataclass
class Study:
    """Releases one item again and again. Whoever is missing from a run has withdrawn."""

    made: list = field(default_factory=list)

    def release(self, people, weighting="first", method="rake", wording="item"):
        """Return each shown cell's figures by level. `of` has the weights behind them, by name."""
        version, here = len(self.made) + 1, {person.id for person in people}
        now = Basis(membership(people, here, method), weighting)
        history = [
            Past(number, Basis(membership(then, here, how), recipe), items)
            for number, (then, recipe, how, items) in enumerate(self.made, 1)
        ]
        rows, weights = now.behind(0)
        figures = {}
        for key, inside in now.members(0, rows).items():
            own = [(people[row], w) for row, w in zip(rows[inside], weights[inside], strict=True)]
            if total := sum(weight for _, weight in own):
                agreeing = sum(person.answer * weight for person, weight in own) / total
                figures[key] = {
                    "shares": [round(agreeing, 2), round(1 - agreeing, 2)],
                    "of": {person.name: weight for person, weight in own},
                    "figures_from": version,
                }
        shown = Comparison(now, np.ones(len(people), bool), history).of(wording, figures, 0, "V1")
        self.made.append((people, weighting, method, {wording: shown} if shown.cells else {}))
        return {level: cell.figures for (_, level), cell in shown.cells.items()}


def membership(people, here, method):
    def grouping(variable):
        said = [getattr(person, variable) for person in people]
        levels = sorted(set(said) - {""})
        codes = [
            levels.index(s) if s and p.id in here else -1 for p, s in zip(people, said, strict=True)
        ]
        return Grouping(variable, levels, np.array(codes))

    faith = grouping("faith")
    return Membership(
        ids=np.array([person.id if person.id in here else "" for person in people], object),
        weights=np.array([person.weight if person.id in here else np.nan for person in people]),
        row=np.arange(len(people)),
        item=np.zeros(len(people), int),
        subgroups=[faith, grouping("town")],
        margins=[faith],
        levels=[{"variable": "faith", "level": level, "kept": False} for level in faith.levels],
        method=method,
    )


def crowd(**counts):
    """The level `_` is a blank."""
    return [
        Person(f"{level}{n}", f"{level}{n}", level.strip("_"), int(n % 3 == 0))
        for level, count in counts.items()
        for n in range(count)
    ]


def weighed(people, weight):
    return [replace(person, weight=weight(person)) for person in people]


def renamed(people, mark="new"):
    return [replace(person, id=f"{mark}-{person.name}") for person in people]


def sources(shown):
    return {level: figures["figures_from"] for level, figures in shown.items()}


def uneven(person):
    """A weighting on something that no release shows."""
    return 1 + int(person.name[1:]) % 2


@pytest.fixture
def release():
    return Study().release


def test_a_small_cell_is_hidden_and_so_is_the_one_that_would_give_it_away():
    assert set(Study().release(crowd(a=100, b=40, c=29))) == {"", "a"}
    assert set(Study().release(crowd(a=100, b=40, _=3))) == {"", "a"}
    assert set(Study().release(crowd(a=100, b=30, c=15, d=15))) == {"", "a", "b"}
    assert Study().release(crowd(a=29)) == {}


def test_a_cell_keeps_its_figures_until_ten_people_have_come_or_gone(release):
    first = release(crowd(a=50, b=50))
    assert release(crowd(a=55, b=46)) == first
    assert sources(release(crowd(a=60, b=50))) == {"": 3, "a": 3, "b": 1}
    # Everyone less a and c would be b with its one newcomer.
    assert sources(release(crowd(a=90, b=51, c=40))) == {"": 4, "a": 4, "b": 1}


def test_returning_close_to_an_older_release_repeats_that_one(release):
    first, _ = release(crowd(a=50)), release(crowd(a=80))
    assert release(crowd(a=51)) == first


def test_people_who_return_under_other_ids_are_no_newcomers(release):
    people = crowd(a=60, b=60)
    first = release(people)
    assert release(renamed(people[1:])) == first
    assert release(renamed([replace(people[0], answer=0), *people[1:]], "third")) == first


def test_newcomers_in_one_level_do_not_uncover_an_edited_answer_in_another(release):
    release(crowd(a=60, b=60))
    *others, last = crowd(a=90, b=60)
    shown = release(renamed([*others, replace(last, answer=1)]))
    assert sources(shown) == {"": 2, "a": 1, "b": 1}


def test_levels_that_change_names_are_still_compared(release):
    people = crowd(a=90, b=50, c=200)
    release(people)
    names = {"a": "b", "b": "renamed", "c": "c"}
    again = [replace(p, faith=names[p.faith]) for p in crowd(a=89, b=49, c=260)]
    shown = sources(release(renamed(again)))
    assert (shown[""], shown.get("b"), shown.get("renamed")) == (2, 1, None)


def test_old_answers_under_a_new_wording_are_compared_with_the_old_wording(release):
    release(people := crowd(a=60))
    assert release(renamed(people[1:]), wording="reworded") == {}


def test_answers_that_are_plainly_others_replace_the_old_figures(release):
    release(people := crowd(a=200))
    assert sources(release(renamed([replace(p, answer=1) for p in people]))) == {"": 2}


def test_reversed_codes_with_one_person_missing_are_neither_shown_nor_repeated(release):
    release(people := crowd(a=200))
    assert release(renamed([replace(p, answer=1 - p.answer) for p in people[1:]])) == {}


def test_a_new_weighting_of_the_same_people_is_published(release):
    release(people := crowd(a=60, b=60))
    by_level = weighed(people, lambda person: 1 + (person.faith == "a"))
    assert sources(release(by_level, "second")) == {"": 2, "a": 2, "b": 2}
    assert sources(release(weighed(people, uneven), "third")) == {"": 3, "a": 3, "b": 3}


def test_a_new_weighting_that_moves_nine_people_hides_the_figure(release):
    release(people := crowd(a=100))
    assert release(weighed(people, lambda p: 1 + (p in people[:9])), "second") == {}
    assert release(weighed(people, lambda p: 1 + (p in people[:10])), "third")


def test_small_changes_for_many_do_not_cover_a_large_one_for_one(release):
    release(people := crowd(a=1000))
    again = weighed(people, lambda p: 3 if p is people[0] else 1 + 0.02 * (uneven(p) - 1.5))
    d = np.array([person.weight for person in again]) - np.median([p.weight for p in again])
    assert np.abs(d).sum() ** 2 / (d @ d) > 10
    assert release(again, "second") == {}


def test_people_with_next_to_no_weight_neither_fill_a_cell_nor_set_the_scale(release):
    assert Study().release(weighed(crowd(a=40), lambda p: float(p.name[1:] < "13"))) == {}
    people = crowd(a=40, b=60)
    release([replace(p, faith="", weight=1 if p.faith == "a" else 1e-4) for p in people])
    again = [replace(p, faith="", weight=1 if p.faith == "a" else 3e-4) for p in people]
    assert release([replace(again[0], weight=2), *again[1:]], "second") == {}


def test_a_reweighting_of_published_levels_does_not_cover_a_withdrawal(release):
    """Everyone would be the old a, twice, and the old b less one person."""
    release(people := crowd(a=60, b=60))
    assert release(weighed(people[:-1], lambda p: 1 + (p.faith == "a")), "second") == {}


def test_a_reweighting_on_something_unpublished_does_cover_a_withdrawal(release):
    release(people := crowd(a=100, b=100))
    assert sources(release(weighed(people[:-1], uneven), "second"))[""] == 2


def test_three_releases_do_not_add_up_to_one_person(release):
    people = crowd(a=50, b=50)
    people = [replace(person, faith="") for person in people]
    release(people[:50]), release(people)
    # The second less the first is the last fifty.
    assert release(people[51:], "second") == {}


def test_kornats_weights_are_compared_item_by_item(release):
    """Its adjustment undoes the person weights here, so one person's weight is all that differs."""
    people = [replace(p, town=p.faith) for p in crowd(a=20, b=25)]
    release(weighed(people, lambda p: 1 / 20 if p.faith == "a" else 1 / 25))
    again = weighed(people, lambda p: 1 + (p is people[0]))
    assert release(again, "second", "kornat") == {}


def test_two_variables_with_nearly_the_same_people_are_not_both_shown(release):
    people = crowd(a=90, b=90)
    for moved, shown in ((0, {"x", "y"}), (1, set()), (29, set()), (30, {"x", "y"})):
        towns = [replace(p, town="xy"[n >= 90 + moved]) for n, p in enumerate(people)]
        assert set(Study().release(towns)) == {"", "a", "b"} | shown


def test_twelve_who_went_do_not_count_as_ten_if_three_had_most_of_the_weight(release):
    people = crowd(a=200)
    people = weighed(people, lambda person: 1 + 3 * (person in people[:3]))
    first = release(people)
    assert release(people[12:]) == first


def accounting_for(one, other):
    """(Σ|d|)² / Σd² for d = w′ − c·w, with c the median of w′/w. Infinite if nothing differs."""
    names = sorted(one.keys() | other.keys())
    before, now = (np.array([each.get(name, 0) for name in names]) for each in (one, other))
    both = (before > 0) & (now > 0)
    d = now - (np.median(now[both] / before[both]) if both.any() else 1) * before
    return np.abs(d).sum() ** 2 / (d @ d) if np.abs(d).max() > 1e-9 else np.inf


def history_of(rng):
    """Yield runs between which people come, go, come back under other ids and are reweighed."""
    pool = [
        replace(
            person, answer=rng.randint(0, 1), town=rng.choice(["x", "y", "xy"[person.faith < "b"]])
        )
        for person in crowd(a=150, b=100, c=70, _=10)
    ]
    rng.shuffle(pool)
    size = rng.choice([60, 120, 200])
    people, waiting = pool[:size], pool[size:]
    recipes = [
        lambda person: 1,
        lambda person: 1 + (person.faith == "a"),
        uneven,
        lambda person: 1 + 3 * (person in pool[:3] or person.name == pool[0].name),
    ]
    recipe = rng.randrange(len(recipes))
    for step in range(5):
        yield weighed(people, recipes[recipe]), str(recipe)
        came, went = rng.choice([0, 0, 1, 6, 12, 40]), rng.choice([0, 0, 1, 5, 12])
        rng.shuffle(people)
        people, waiting = people[went:] + waiting[:came], waiting[came:]
        if rng.random() < 0.25:
            people = renamed(people, str(step))
        if rng.random() < 0.3:
            recipe = rng.randrange(len(recipes))


@pytest.mark.parametrize(
    "seeds",
    [range(170), pytest.param(range(170, 3000), marks=pytest.mark.slow)],
    ids=["few", "many"],
)
def test_no_two_figures_or_rests_differ_by_fewer_than_ten_people(seeds):
    renewed = 0
    for seed in seeds:
        study, known = Study(), []
        for version, (people, weighting) in enumerate(history_of(random.Random(seed)), 1):
            shown = study.release(people, weighting)
            assert all(study.made[each - 1][1] == weighting for each in sources(shown).values())
            fresh = {key: own["of"] for key, own in shown.items() if own["figures_from"] == version}
            assert all(len(each) >= 30 for each in fresh.values())
            known += fresh.values()
            renewed += len(fresh) * (version > 1)
            for levels in ("abc", "xy") if "" in fresh else ():
                taken = {name for level in levels for name in fresh.get(level, ())}
                if rest := {name: w for name, w in fresh[""].items() if name not in taken}:
                    known.append(rest)
        assert (
            min((accounting_for(*pair) for pair in combinations(known, 2)), default=10) > 9.999
        ), seed
    assert renewed > 2 * len(seeds)


def test_counts_are_banded():
    assert [band(n) for n in (29, 30, 219, 999, 6174)] == [0, 30, 200, 750, 5000]
    assert [band_label(edge) for edge in (0, 200)] == ["under 30", "200 to 299"]


def test_the_sample_takes_its_share_of_each_topic_and_only_ever_grows():
    def bank(**sizes):
        return [
            DatasetItem(item_id=f"{topic}{n}", topic=topic, text="", options=("a",))
            for topic, size in sizes.items()
            for n in range(size)
        ]

    first = draw(bank(a=100, b=40, c=6, d=4), [], 10, b"key")
    assert [sum(i[0] == topic for i in first) for topic in "abcd"] == [10, 4, 1, 0]
    assert first != draw(bank(a=100, b=40, c=6, d=4), [], 10, b"other key")
    later = draw(bank(a=100, b=40, c=6, d=4, e=20), first, 10, b"key")
    assert later[:15] == first
    assert [i[0] for i in later[15:]] == ["e", "e"]
