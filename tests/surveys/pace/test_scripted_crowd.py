"""What scripts can do to a study's results and coins, through its own pages."""

import pandas as pd

from benchmarks.survey.study import pay_coins
from coins import vouchers
from studies.jobs import worker
from surveys.models import Answer
from surveys.quality import settings
from surveys.quality.rules import Rules
from tests.fixtures.instruments import add_people
from weighting.runs.tasks import weigh_study

STRONGLY_AGREE = 5


def share_in_a_default_run(study, staff):
    weigh_study.start(study=study, by=staff.researcher)
    worker.run_next()
    shares = pd.read_csv(study.weighting_runs.latest("number").folder / "distributions.csv")
    return shares.set_index(["item_id", "option"]).loc[("V0", STRONGLY_AGREE), "share"]


def answer_only(phone, code):
    """Skip through blocks until one holds the item, and claim nine seconds for it."""
    pending = Answer.objects.filter(respondent=phone.person, item__code=code, status="pending")
    while not (question := pending.first()):
        phone.finish()
        phone.another_block()
    phone.finish(**{f"q{question.position}": STRONGLY_AGREE, f"m{question.position}": 9000})


def test_forty_scripts_move_a_share_by_under_two_points(link, study, staff, new_script):
    add_people(link, 100)
    before = share_in_a_default_run(study, staff)
    for number in range(40):
        answer_only(new_script(age="40 or over" if number % 3 else "Under 40"), "V0")
    assert abs(share_in_a_default_run(study, staff) - before) < 0.02
    settings.change(study=study, rules=Rules(rushed_percent=None), by=None)
    assert share_in_a_default_run(study, staff) - before > 0.25


def test_ten_empty_blocks_earn_the_cap_only_in_time(long_link, new_script, clock):
    def coins():
        """What the desk would read from the wallet's code."""
        code = phone.get(f"{phone.home}wallet/").context["wallet"].earned.voucher.code
        return vouchers.read(long_link.study, code).total

    pay_coins(long_link.study)
    phone = new_script(long_link)
    for _ in range(10):
        phone.another_block()
        phone.finish()
    assert coins() == 0
    clock.wait(11)
    assert coins() == 10
    clock.wait(98)
    assert coins() == 90
    clock.wait(1)
    assert coins() == 100
