"""The rules for one item's cells, against sets of people written out."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from governance.releases.disclosure import EVERYONE, Cell, Earlier, band, band_label, disclose
from governance.releases.sampling import draw
from weighting.dataset import DatasetItem

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def groups(people):
    """People are (level, number), and the level "" is a blank."""
    levels = sorted({level for level, _ in people} - {""})
    return {EVERYONE: frozenset(people)} | {
        ("faith", level): frozenset(p for p in people if p[0] == level) for level in levels
    }


def crowd(**counts):
    return {(level.strip("_"), n) for level, count in counts.items() for n in range(count)}


def releases(*samples):
    """What each release shows. A cell's figures are the very people behind them."""
    history = []
    for people in samples:
        now = groups(people)
        earlier = [
            Earlier(cells, {key: len(own & then[EVERYONE]) for key, own in now.items()})
            for cells, then in history
        ]
        shown, is_present = disclose({k: Cell(len(v), {"of": v}) for k, v in now.items()}, earlier)
        if is_present:
            history.append((shown, now))
        yield {key[1]: cell.figures["of"] for key, cell in shown.items() if cell.figures}


def test_a_small_cell_is_hidden_and_so_is_the_one_that_would_give_it_away():
    assert set(*releases(crowd(a=100, b=40, c=29))) == {"", "a"}
    assert set(*releases(crowd(a=100, b=40, _=3))) == {"", "a"}
    assert set(*releases(crowd(a=100, b=30, c=15, d=15))) == {"", "a", "b"}
    assert set(*releases(crowd(a=29))) == set()


def test_a_cell_keeps_its_figures_until_ten_people_have_come_or_gone():
    first, nine, ten, mixed = releases(
        crowd(a=50, b=50), crowd(a=55, b=46), crowd(a=60, b=50), crowd(a=90, b=51, c=40)
    )
    assert nine == first
    assert (len(ten["a"]), ten["b"]) == (60, first["b"])
    # Everyone less a and c would be b with its one newcomer.
    assert (set(mixed), mixed["b"]) == ({"", "a", "b"}, first["b"])


def test_returning_close_to_an_older_release_repeats_that_one():
    first, _, third = releases(crowd(a=50), crowd(a=80), crowd(a=51))
    assert third == first


@seeded
@given(st.integers(0, 2**32))
def test_nothing_shown_or_left_by_subtraction_is_small_or_differs_by_a_few(seed):
    rng = random.Random(seed)
    counts = {level: rng.choice([0, 3, 28, 35, 90]) for level in "abc_"} | {"d": 40}
    samples = []
    for _ in range(4):
        samples.append(crowd(**counts))
        counts = {
            k: max(n + rng.choice([0, 0, 1, -1, 6, 15, -12]), k == "d") for k, n in counts.items()
        }
    known = []
    for people, shown in zip(samples, releases(*samples), strict=True):
        assert all(len(each) >= 30 for each in shown.values())
        known += shown.values()
        current = [own for level, own in shown.items() if level and own not in known[: -len(shown)]]
        if shown.get("") == people and current:
            rest = people.difference(*current)
            assert not 0 < len(rest) < 30
            known.append(rest)
    assert not any(0 < len(one ^ other) < 10 for one in known for other in known)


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
