import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.quality import Design, flag_rates
from items.kinds.base import SCALE
from items.scales import option_scale
from items.wording import Wording
from surveys.quality import flags
from surveys.quality.rules import PRESETS, Rules
from surveys.quality.simulation import CAREFUL, CARELESS
from surveys.quality.study_flags import COLUMNS

VALUE, KNOWLEDGE, ATTENTION, SAME, REVERSED = 100, 200, 300, 400, 500
BANK = flags.Bank(
    options={n: 4 if n // 100 == 2 else 5 for n in range(100, 600)},
    shuffled=frozenset(range(200, 300)),
    attention_keys={ATTENTION: 2},
    pairs=[(SAME + n, VALUE + n, False) for n in range(50)]
    + [(REVERSED + n, VALUE + n, True) for n in range(50)]
    + [(SAME + 90, VALUE, False), (SAME + 91, VALUE, False)],
    scales=dict.fromkeys(range(VALUE, VALUE + 50), option_scale(Wording("", SCALE))),
)
KORNAT = PRESETS["kornat"]


def frame(said, respondent=2**62 + 1, milliseconds=8000, seconds=None):
    """Each of `said` is a revision, an option and perhaps the order shown."""
    rows = [
        (respondent, n // 10, n % 10, revision, option, json.dumps(order[0] if order else scale))
        for n, (revision, option, *order) in enumerate(said)
        for scale in [list(range(1, BANK.options[revision] + 1))]
    ]
    rows = [(*row, milliseconds, seconds) for row in rows]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def raised(said, rules=PRESETS["rate"], **times):
    found = flags.flag(flags.gather(frame(said, **times), BANK, rules).people, rules)
    return {name for name in found if found[name].item()}


def varied(count):
    return [(VALUE + n, n % 5 + 1) for n in range(count)]


def block_in_slots(value_slot, knowledge_slot):
    for n in range(5):
        order = [(n + step) % 4 + 1 for step in range(4)]
        yield from [(VALUE + n, value_slot), (KNOWLEDGE + n, order[knowledge_slot - 1], order)]


@pytest.mark.parametrize(
    ("failed", "checks", "is_flagged"),
    [(1, 1, False), (2, 2, True), (2, 3, False), (1, 16, False), (7, 30, False), (8, 30, True)],
)
def test_attention_goes_by_the_rate_of_failures(failed, checks, is_flagged):
    said = [(ATTENTION, 3 + n % 2 if n < failed else 2) for n in range(checks)]
    assert ("attention" in raised(said)) == is_flagged
    assert "attention" in raised(said, KORNAT)


@pytest.mark.parametrize(
    ("check", "twin_option", "option", "fails"),
    [
        (SAME, 5, 4, False),
        (SAME, 4, 2, True),
        (SAME, 3, 1, False),
        (REVERSED, 5, 2, False),
        (REVERSED, 4, 4, True),
        (REVERSED, 1, 3, False),
    ],
)
def test_a_pair_fails_on_opposite_sides_after_reversal(check, twin_option, option, fails):
    said = [each for n in range(3) for each in [(VALUE + n, twin_option), (check + n, option)]]
    assert raised(said) == ({"consistency"} if fails else set())


def test_half_a_pair_is_not_judged():
    people = flags.gather(frame([(SAME, 1), (VALUE + 1, 5)]), BANK, Rules()).people
    assert people["pairs"].item() == 0


def test_kornat_needs_checks_and_counts_answers_off_the_commonest_side():
    pairs = [each for n in (1, 2, 3) for each in [(VALUE + n, 5), (SAME + n, 1)]]
    assert raised([(ATTENTION, 2), *pairs], KORNAT) == set()
    assert raised([(ATTENTION, 2), *pairs[:4]], KORNAT) == raised(pairs, KORNAT) == {"unchecked"}
    scattered = [(ATTENTION, 2), (VALUE, 5), (REVERSED, 1), (SAME, 1), (SAME + 90, 3)]
    assert raised(scattered, KORNAT) == set()
    assert raised([*scattered, (SAME + 91, 2)], KORNAT) == {"consistency"}


def test_speed_comes_from_the_phone_or_else_from_the_block():
    assert raised(varied(10), milliseconds=900, seconds=500) == {"speeding"}
    assert raised(varied(10), milliseconds=None, seconds=12) == {"speeding"}
    assert raised(varied(10), milliseconds=None, seconds=25) == set()
    assert raised(varied(10), milliseconds=None) == set()
    assert raised(varied(9), milliseconds=900) == set()
    assert raised(varied(10), Rules(fast_percent=None), milliseconds=900) == set()


def test_a_run_counts_only_where_no_opinion_explains_it():
    assert raised(list(block_in_slots(2, 2))) == {"straight"}
    assert raised(list(block_in_slots(5, 4))) == {"straight"}  # always the last
    assert raised(list(block_in_slots(4, 1))) == set()
    agrees = [(VALUE + n, 4) for n in range(40)]
    assert raised(agrees) == set()
    assert raised([*agrees, (ATTENTION, 4)]) == {"straight"}
    assert raised([*block_in_slots(2, 2), *varied(50)[7:]]) == set()


ANSWERS = st.lists(
    st.tuples(st.sampled_from([100, 101, 200, 201, 300, 400, 501]), st.integers(1, 2)),
    min_size=1,
    max_size=30,
)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(ANSWERS, ANSWERS)
def test_evidence_depends_on_nobody_else_nor_on_the_order_of_rows(own, others):
    rules = Rules(run_length=5)
    alone = flags.gather(frame(own, 1), BANK, rules).people
    mixed = pd.concat([frame(own, 1), frame(others, 2)]).sample(frac=1, random_state=0)
    assert flags.gather(mixed, BANK, rules).people.loc[1].equals(alone.loc[1])


def test_the_error_rates_at_twenty_answers_hold():
    rates = flag_rates(Design(20), people=200, seed=2)
    assert rates.loc[list(CAREFUL), "rate"].mean() < 1.5
    assert rates.loc[["Speeder", "Straight-liner, at a normal pace"], "rate"].min() > 93
    assert 10 < rates.loc["Random, at a normal pace", "rate"] < 30
    assert rates["kornat"].min() == 100


@pytest.mark.parametrize("pairs", [40, 3])
def test_the_error_rates_at_six_hundred_answers_hold(pairs):
    rates = flag_rates(Design(600, pairs), people=30, seed=2)
    assert rates.loc[list(CAREFUL), "rate"].mean() < 6
    assert rates.loc[list(CARELESS), "rate"].mean() > 95
    assert 60 < rates.loc[list(CAREFUL), "kornat"].mean() < 90


@pytest.mark.parametrize(("length", "is_flagged"), [(12, False), (20, True)])
def test_a_run_of_dilemmas_must_be_long_to_count(length, is_flagged):
    bank = flags.Bank(dict.fromkeys(range(100, 600), 2), frozenset(range(100, 600)), {}, [])
    answers = frame([(VALUE + n, n % 2 + 1, [n % 2 + 1, 2 - n % 2]) for n in range(length)])
    found = flags.gather(answers, bank, PRESETS["rate"]).people
    assert flags.flag(found, PRESETS["rate"])["straight"].item() == is_flagged
