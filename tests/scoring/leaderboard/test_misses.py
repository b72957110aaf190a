"""Which group a model is said to miss most, and how sure that is said to be."""

import pytest

from scoring.leaderboard import misses
from scoring.leaderboard.wording import Words
from scoring.report import by_group
from scoring.stats.groups import Subgroup
from scoring.stats.intervals import Estimate
from surveys.language.reader import Reader


def row(level, gap, margin, *, modelled=False, confirmed=False, items=50):
    gaps = {"a_sva": Estimate(gap, gap - margin, gap + margin)}
    return by_group.rows_of([Subgroup("age", level, modelled, items, gaps, gaps, confirmed)])[0]


def said(*rows):
    words, miss = Words(Reader()), misses.worst(rows)
    return " ".join([words.miss(miss), *words.doubts(miss, len(rows))])


OLD = row("Old", 0.01, 0.02)


@pytest.mark.parametrize(
    ("young", "opening", "doubt"),
    [
        (row("Young", -0.1, 0.03), "It misses “Age: Young” most", "No other group comes near"),
        (row("Young", -0.035, 0.03), "It clearly misses “Age: Young”", "another group may be"),
        (row("Young", -0.1, 0.12), "No group clearly stands out. The model", "within the margin"),
        (row("Young", -0.1, 0.03, items=6), "No group clearly stands out.", "too few questions"),
        (row("Young", -0.01, 0.005), "It scores lowest for “Age: Young”, but only 1.0", "small"),
        (row("Young", -0.1, 0.03, modelled=True), "Modelled figures point to", "not a finding"),
        (
            row("Young", -0.1, 0.03, modelled=True, confirmed=True),
            "It clearly misses “Age: Young”",
            "counted answers show the miss too",
        ),
        (row("Young", 0.0, 0.03), "No group that has figures scores below everyone", ""),
    ],
)
def test_a_miss_is_claimed_only_where_counted_answers_clearly_show_it(young, opening, doubt):
    sentences = said(OLD, young)
    assert sentences.startswith(opening)
    assert doubt in sentences


def test_a_clear_miss_is_named_before_a_lower_one_that_may_be_chance():
    sentences = said(row("Few", -0.2, 0.3), row("Young", -0.06, 0.02), row("Middle", -0.04, 0.02))
    assert sentences.startswith("Its widest clear miss is “Age: Young”")
    assert "having looked at 3 groups, the gap is likely −8.0 to −4.0 points" in sentences
    assert sentences.endswith("It also clearly misses “Age: Middle”.")
