"""Which level covers for a few people, and what is shown of named groups, which overlap levels."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from governance.releases.disclosure import EVERYONE, Earlier, Present, disclose


def cells(groups=(), **variables):
    """Each variable is a text with a letter for each person, and `_` for a blank."""
    size = len(next(iter(variables.values())))
    members = {EVERYONE: np.ones(size, bool)}
    members |= {
        (name, name): np.isin(np.arange(size), list(own)) for name, own in dict(groups).items()
    }
    for name, letters in variables.items():
        levels = sorted(set(letters) - {"_"})
        members |= {(name, level): np.array(list(letters)) == level for level in levels}
    return members


def runs_of(**counts):
    return "".join(letter * count for letter, count in counts.items())


class Item:
    """Releases one item again and again. Whoever is new comes after those who were there."""

    def __init__(self, turn=0):
        self.turn, self.made = turn, []

    def release(self, members):
        """Return for each level or group that is shown the release that its figure is from."""
        size, history = len(members[EVERYONE]), []
        for version, (shown, then) in enumerate(self.made, 1):
            then = {key: np.pad(own, (0, size - len(own))) for key, own in then.items()}
            history.append(Earlier(version, shown, then[EVERYONE] * 1.0, then, ~then[EVERYONE]))
        figures = {key: {"figures_from": len(history) + 1} for key in members}
        shown = disclose(Present(np.ones(size), members, figures, self.turn), history)
        self.made.append((shown, members))
        return {level: cell.source for (_, level), cell in shown.items() if level}


def test_levels_of_like_size_take_turns_at_covering_for_a_few_blanks():
    members = cells(gender=runs_of(f=125, m=92, _=3))
    shown = Counter(level for turn in range(10) for level in Item(turn).release(members))
    assert shown == {"f": 5, "m": 5}


def test_a_dominant_level_gives_way_to_a_small_one():
    for turn in range(2):
        assert set(Item(turn).release(cells(disability=runs_of(n=180, y=37, _=3)))) == {"y"}
        assert set(Item(turn).release(cells(disability=runs_of(n=180, y=37)))) == {"n", "y"}


def test_the_level_that_one_release_hid_is_the_one_that_the_next_hides():
    item, first = Item(), runs_of(f=100, m=90, _=2)
    assert item.release(cells(gender=first)) == {"f": 1}
    assert item.release(cells(gender=first + runs_of(f=20, m=60))) == {"f": 2}


def test_a_blank_who_comes_later_does_not_take_a_published_figure_away():
    item, first = Item(), runs_of(f=100, m=90)
    item.release(cells(gender=first))
    assert item.release(cells(gender=first + runs_of(f=40, m=40, _=1))) == {"f": 2, "m": 1}


AGES = runs_of(o=70, y=150)


@pytest.mark.parametrize(
    ("group", "is_shown"),
    [
        (range(40), True),
        (range(29), False),
        (range(41), False),  # The old, less the group, are 29.
        (range(99), False),  # So is the group, less the old.
        (range(100), True),
        (range(70), True),  # It is the old, and tells nothing new.
    ],
)
def test_a_group_is_shown_only_where_no_subtraction_leaves_under_thirty(group, is_shown):
    shown = Item().release(cells({"G": group}, age=AGES))
    assert set(shown) == {"o", "y"} | ({"G"} if is_shown else set())


def test_a_union_is_hidden_where_its_parts_share_a_few_people():
    """The two levels, less the group, are the twelve who are in both."""
    first, second = runs_of(a=60, b=240), runs_of(d=48, c=60) + "d" * 192
    shown = Item().release(cells({"G": range(108)}, first=first, second=second))
    assert set(shown) == {"a", "b", "c", "d"}


def test_a_group_that_is_approved_later_obeys_the_cells_that_were_published():
    item = Item()
    item.release(cells(age=AGES))
    groups = {"Near": range(50), "Apart": range(30, 120)}
    assert item.release(cells(groups, age=AGES)) == {"o": 1, "y": 1, "Apart": 2}


def test_a_group_that_is_defined_anew_never_repeats_the_figure_of_its_old_members():
    item = Item()
    assert item.release(cells({"G": range(30, 120)}, age=AGES))["G"] == 1
    assert "G" not in item.release(cells({"G": range(30, 125)}, age=AGES))
    assert "G" not in item.release(cells({"G": range(30, 140)}, age=AGES))
    assert item.release(cells({"G": range(30, 160)}, age=AGES))["G"] == 4


def test_nothing_moves_when_one_person_joins_a_group_by_answering_a_later_stratum():
    item = Item()
    before = item.release(cells({"G": range(80)}, faith=runs_of(a=40, b=40, _=40, c=40)))
    assert before == dict.fromkeys("abcG", 1)
    assert item.release(cells({"G": range(81)}, faith=runs_of(a=40, b=41, _=39, c=40))) == before


def related_people(rng):
    """Two variables that mostly go together, with a join and a cross of their levels."""
    size = rng.integers(120, 400)
    first = rng.choice(list("abc"), size, p=rng.dirichlet([3, 3, 3]))
    second = rng.choice(list("xy"), 3)[np.searchsorted(list("abc"), first)]
    second = np.where(rng.random(size) < rng.random(), rng.choice(list("xy"), size), second)
    first[rng.random(size) < rng.choice([0, 0.01])] = "_"
    a, x = first == "a", second == "x"
    groups = {"Join": np.flatnonzero(a | x), "Cross": np.flatnonzero((first == "b") & x)}
    return groups, {"first": "".join(first), "second": "".join(second)}


def test_no_sum_of_shown_cells_isolates_under_thirty_and_groups_displace_no_level():
    with_groups = 0
    for seed in range(200):
        groups, variables = related_people(np.random.default_rng(seed))
        item, members = Item(seed), cells(groups, **variables)
        shown = set(item.release(members))
        assert shown - set(groups) == set(Item(seed).release(cells(**variables))), seed
        with_groups += bool(shown & set(groups))
        rows = np.array([members[key] for key in item.made[0][0]], int)
        kinds, counts = np.unique(rows, axis=1, return_counts=True)
        signs = np.array(list(product((-1, 0, 1), repeat=len(rows))))
        isolated = (signs @ kinds != 0) @ counts
        assert isolated[isolated > 0].min() >= 30, seed
    assert with_groups > 60
