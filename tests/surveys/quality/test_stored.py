import random
from dataclasses import replace

import pytest

from items.review import decisions
from surveys.assignment.item_choice import Pool, choose
from surveys.assignment.mix import Queue
from surveys.export import answer_columns
from surveys.models import Answer, Survey
from surveys.quality import study_flags
from surveys.quality.simulation import Card, deal
from tests.fixtures.study import value_row


@pytest.fixture
def checks(link, add_items):
    Survey.objects.update(check_rate=0.2)
    return add_items(
        value_row("A1", "Choose Disagree.", kind="attention", answer=2),
        value_row("C1", "Statement 0 is wrong.", twin="V0", reversed="true"),
        approved=True,
    )


def approve(item, staff):
    for editor in (staff.editor, staff.editor2):
        item.refresh_from_db()
        decisions.approve(revision=item.revision, by=editor)
    item.refresh_from_db()


def reword(item, staff, **changes):
    wording = replace(item.revision.wording, **changes)
    return decisions.revise(revision=item.revision, wording=wording, by=staff.editor)


def evidence_of(study):
    (counts,) = study_flags.judge(study, answer_columns.answers_of(study)).evidence.people.to_dict(
        "records"
    )
    return counts


@pytest.mark.parametrize(
    ("option", "understood", "judged"), [(4, "", 1), ("skip", "", 0), (4, "cannot", 0)]
)
def test_a_skipped_or_unanswerable_check_is_no_failure(
    study, checks, new_phone, option, understood, judged
):
    phone = new_phone()
    fields = {"q1": 4}
    for position in Answer.objects.filter(item__in=checks).values_list("position", flat=True):
        fields |= {f"q{position}": option, f"c{position}": understood}
    phone.finish(**fields)
    counts = evidence_of(study)
    for name in ("attention", "attention_failed", "pairs", "pairs_failed"):
        assert counts[name] == judged


def test_a_pair_holds_only_for_wordings_that_it_was_approved_against(study, staff, checks):
    check, twin = checks[1], study.items.get(code="V0")
    first = (check.revision.pk, twin.revision.pk, True)
    approve(twin := reword(twin, staff, text="Another matter."), staff)
    check.refresh_from_db()
    decisions.approve(revision=check.revision, by=staff.editor)
    assert study_flags.bank_of(study).pairs == [first]
    approve(check, staff)
    assert set(study_flags.bank_of(study).pairs) == {
        first,
        (check.revision.pk, twin.revision.pk, True),
    }
    approve(check := reword(check, staff, is_reversed=False), staff)
    assert study_flags.bank_of(study).pairs == [(check.revision.pk, twin.revision.pk, False)]


def test_mending_a_check_clears_its_failures(study, staff, checks, new_phone):
    new_phone().finish(**{f"q{n}": 4 for n in range(1, 11)})
    assert evidence_of(study)["attention_failed"] == 1
    approve(reword(checks[0], staff, text="Choose Agree.", answer=4), staff)
    assert evidence_of(study)["attention_failed"] == 0


def test_the_simulation_deals_checks_as_the_database_does(study, checks):
    rng, pool = random.Random(1), Pool(study.pk, 0, None)
    even = {Queue("value"): 0.5, Queue("knowledge"): 0.5}
    real = [
        each.kind
        for _ in range(300)
        for each in choose(pool, even, size=10, check_rate=0.1, rng=rng)
    ]
    cards = [Card("value", 5)] * 6 + [Card("knowledge", 4, 2)] * 6
    cards += [Card("attention", 5, 2), Card("consistency", 5, twin=0)]
    dealt = [
        cards[n].kind for n in deal(cards, [1] * 300, size=10, check_rate=0.1, seed=1).revision
    ]
    for kind in ("attention", "consistency", "knowledge"):
        assert dealt.count(kind) == pytest.approx(real.count(kind), abs=35)
