"""Which blocks the server's clock calls rushed, and when their coins come."""

import random

import pytest

from studies.jobs import chores
from surveys.assignment import spares
from surveys.export import answer_columns
from surveys.models import Block
from surveys.pace import coin_waits
from surveys.pace.coin_waits import Credit
from surveys.pace.models import CoinWait, Rush, Stopwatch
from surveys.quality import settings, study_flags
from surveys.quality.rules import Rules
from surveys.respondent import answers, withdrawal

A_ROUND = 11  # the least seconds for ten questions


def said(count):
    """The first `count` questions answered, each in what the phone says was nine seconds."""
    return {f"q{n}": n % 3 + 1 for n in range(1, count + 1)} | {
        f"m{n}": 9000 for n in range(1, count + 1)
    }


def is_flagged(phone):
    study = phone.person.study
    flags = study_flags.judge(study, answer_columns.answers_of(study)).flags
    return flags["rushed"].get(phone.person.pk, False)


def credit(phone):
    finished = Block.objects.filter(respondent=phone.person, is_finished=True).count()
    return coin_waits.credit_of(phone.person.pk, finished=finished)


def with_spares(phone, link):
    """The tokens of the open block and of five spare ones."""
    dealt = spares.top_up(respondent=phone.person, link=link, language="en")
    assert len(dealt) == 5
    return [phone.token(), *(answers.token_of(spare.pk) for spare in dealt)]


@pytest.mark.parametrize(
    ("count", "seconds", "is_rushed"),
    [(10, 10.9, True), (10, 11, False), (1, 1.9, True), (1, 2, False), (0, 0, False)],
)
def test_answers_take_time_and_skips_take_none(new_script, clock, count, seconds, is_rushed):
    phone = new_script()
    clock.wait(seconds)
    phone.finish(**said(count))
    assert (Rush.objects.exists(), is_flagged(phone)) == (is_rushed, is_rushed)


def test_a_block_that_is_never_finished_is_judged_too(new_script, study):
    phone = new_script()
    phone.save(**said(1))
    assert is_flagged(phone)
    settings.change(study=study, rules=Rules(rushed_percent=None), by=None)
    assert not is_flagged(phone)


@pytest.mark.parametrize("seconds", [60, 3600])
def test_a_stray_tap_is_forgotten_once_the_rest_is_read(new_script, clock, seconds):
    phone = new_script()
    phone.save(**said(1))
    clock.wait(seconds)
    chores.do_all()
    phone.finish(**said(10))
    assert not Rush.objects.exists()


def test_a_stray_tap_before_leaving_does_not_undo_a_careful_block(new_script, clock):
    phone = new_script()
    clock.wait(60)
    phone.finish(**said(10))
    phone.another_block()
    phone.save(**said(1))
    assert Rush.objects.exists()
    assert not is_flagged(phone)


def test_a_clock_that_is_put_back_counts_against_nobody(new_script, clock):
    phone = new_script()
    clock.wait(-3600)
    phone.finish(**said(10))
    assert (is_flagged(phone), credit(phone)) == (False, Credit(1, 0, 0))


def test_a_quick_skipper_is_not_flagged_and_gets_every_coin(long_link, new_script, clock):
    phone = new_script(long_link)
    for _ in range(5):
        clock.wait(3)
        phone.finish()
        phone.another_block()
    clock.wait(12)
    phone.finish(**said(10))
    assert not Rush.objects.exists()
    assert credit(phone) == Credit(2, 4, 6 * A_ROUND - 27)
    clock.wait(6 * A_ROUND - 27)
    assert credit(phone) == Credit(6, 0, 0)


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize(("rounds_waited", "rushed"), [(1, 5), (4, 2), (6, 0)])
def test_blocks_handed_out_together_each_need_their_time(
    long_link, new_script, clock, rounds_waited, rushed, is_finished
):
    phone = new_script(long_link)
    tokens = with_spares(phone, long_link)
    clock.wait(rounds_waited * A_ROUND)
    for token in tokens:
        (phone.finish if is_finished else phone.save)(token, **said(10))
    assert (Rush.objects.count(), is_flagged(phone)) == (rushed, bool(rushed))
    if is_finished:
        assert credit(phone) == Credit(6 - rushed, rushed, rushed * A_ROUND)


@pytest.mark.parametrize("seed", range(2))
def test_however_the_signal_comes_and_goes_a_reader_passes(long_link, new_script, clock, seed):
    phone, rng, unsent = new_script(long_link), random.Random(seed), []
    in_hand = with_spares(phone, long_link)
    for _ in range(6):
        clock.wait(A_ROUND + rng.choice([0.01, 5, 400]))
        unsent.append(in_hand.pop(0))
        if not in_hand or rng.random() < 0.4:
            while unsent:
                phone.finish(unsent.pop(0), **said(10))
            spares.top_up(respondent=phone.person, link=long_link, language="en")
        chores.do_all()
    assert (Rush.objects.count(), credit(phone)) == (0, Credit(6, 0, 0))


def test_withdrawing_neither_hastens_nor_loses_coins(new_script, clock, study):
    phone = new_script()
    phone.finish(**said(10))
    withdrawal.withdraw(study=study, key=phone.person.pk)
    assert not Rush.objects.exists()
    assert coin_waits.credit_of(phone.person.pk, finished=1) == Credit(0, 1, A_ROUND)
    clock.wait(A_ROUND)
    assert coin_waits.credit_of(phone.person.pk, finished=1) == Credit(1, 0, 0)


def test_a_spare_that_is_given_back_leaves_no_time_of_day(long_link, new_script):
    phone = new_script(long_link)
    block, *others = map(answers.block_of, with_spares(phone, long_link))
    spares.give_back(respondent=phone.person, ids=[block, *others])
    assert Stopwatch.objects.get().pk == block


def test_no_time_of_day_outlasts_its_use(new_script, clock):
    reader, skipper, _ = new_script(), new_script(), new_script()
    skipper.finish()
    clock.wait(60)
    reader.finish(**said(10))
    assert (Stopwatch.objects.count(), CoinWait.objects.count()) == (1, 1)
    clock.wait(540)
    chores.do_all()
    assert (Stopwatch.objects.count(), CoinWait.objects.count()) == (0, 0)
