"""Which values and attitudes a story gets."""

from collections import Counter

import pytest

from items.kinds.base import SCALE
from items.stories.values import Casting
from scoring.receivers import sides
from tests.fixtures.study import value_row
from tests.items.stories.conftest import SHARES, answered


def test_attitudes_follow_the_latest_weighted_shares_and_repeat(study, weigh):
    weigh([answered(n, shares=(1, 0, 0, 0, 0)) for n in range(24)])
    weigh()
    casting = Casting(study)
    drawn = Counter(each for n in range(2_000) for each, _ in casting.cast(n).values)
    shares = [drawn[each] / 10_000 for each in ("Disagree", "Neutral", "Agree")]
    assert shares == pytest.approx([0.2, 0.1, 0.7], abs=0.015)
    assert Casting(study).cast(7) == casting.cast(7) != casting.cast(8)
    assert casting.cast(7).origin.endswith("from the answers of weighting run 2")


def test_the_other_values_come_from_other_topics(study, weigh):
    weigh()
    for cast in map(Casting(study).cast, range(20)):
        implied = {int(text.split()[1]) // 2 for _, text in cast.values}
        assert len(set(cast.others)) == 10
        assert not implied & {int(text.split()[1]) // 2 for text in cast.others}


def test_only_well_answered_items_are_implied_and_obstacles_are_named(study, weigh, add_items):
    assert "weigh the answers first" in Casting(study).obstacle
    unfit = [
        answered(10, n=29),
        answered(11, kind="knowledge", answer=1),
        answered(12, options=("Never", "Rarely", "Sometimes", "Often", "Always")),
    ]
    weigh([*map(answered, range(4)), *unfit])
    assert "weighting run 1 has 4" in Casting(study).obstacle
    weigh([*(answered(n, simulated=True) for n in range(5)), *unfit])
    assert "the study has 5" in Casting(study).obstacle
    add_items(*(value_row(f"W{n}", f"Rule {n} is good.") for n in range(10)), approved=True)
    cast = Casting(study).cast(1)
    assert {text for _, text in cast.values} == {f"Plan {n} is fair." for n in range(5)}
    assert "simulated answers" in cast.origin


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (SCALE, [0.2, 0.1, 0.7]),
        (SCALE[::-1], [0.7, 0.1, 0.2]),
        (("AGREE", "agree a bit", "Neither agree nor disagree", *SCALE[:2]), [0.7, 0.1, 0.2]),
        (("Do not agree", *SCALE[1:]), None),
    ],
)
def test_sides_go_by_the_labels(options, expected):
    assert sides(options, SHARES) == (expected and pytest.approx(expected))
