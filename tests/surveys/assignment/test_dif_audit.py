"""Which items are audited for DIF, and how staff change that."""

from collections import Counter

import pytest

from benchmarks.survey.study import open_survey
from items.topics.models import Topic
from studies.errors import Refused
from surveys.assignment import dif_audit
from surveys.assignment.models import Tally


@pytest.fixture
def bank(db):
    """A study with 120 knowledge items, in topics of 90, 27 and 3, and one value item."""
    study = open_survey("bank", items=["knowledge"] * 120 + ["value"]).study
    keys = list(study.items.order_by("pk").values_list("pk", flat=True))
    for topic, own in zip(
        Topic.objects.all(), (keys[:90], keys[90:117], keys[117:120]), strict=False
    ):
        study.items.filter(pk__in=own).update(topic=topic)
    return study


def audit(study, count):
    dif_audit.set_count(study=study, count=count, by=None)
    chosen = dif_audit.chosen(study)
    assert chosen == set(study.tallies.filter(is_audited=True).values_list("item", flat=True))
    return chosen


def test_the_draw_takes_from_every_topic_and_then_by_size(bank):
    assert dif_audit.counts(bank).unaudited == 116
    for count, spread in ((3, [1, 1, 1]), (13, [1, 3, 9]), (500, [3, 27, 90])):
        topics = bank.items.filter(pk__in=audit(bank, count)).values_list("topic", flat=True)
        assert sorted(Counter(topics).values()) == spread
    assert audit(bank, 5) < audit(bank, 9)


def test_changing_one_item_moves_no_other(bank):
    drawn = audit(bank, 6)
    inside = bank.items.get(pk=min(drawn))
    outside = bank.items.exclude(pk__in=drawn).filter(kind="knowledge").last()
    for _ in range(2):
        dif_audit.set_audited(item=inside, is_audited=False, by=None)
    assert dif_audit.chosen(bank) == drawn - {inside.pk}
    dif_audit.set_audited(item=outside, is_audited=True, by=None)
    assert dif_audit.chosen(bank) == drawn - {inside.pk} | {outside.pk}
    assert audit(bank, 0) == {outside.pk}
    assert inside.pk not in audit(bank, 120)
    with pytest.raises(Refused, match="needs a key"):
        dif_audit.set_audited(item=bank.items.get(kind="value"), is_audited=True, by=None)


def test_the_draw_follows_the_bank_only_until_its_items_have_answers(bank):
    whole = audit(bank, 6)
    Tally.objects.filter(item__in=whole).update(is_live=False)
    dif_audit.mark_tallies(bank)
    early = dif_audit.chosen(bank)
    Tally.objects.update(is_live=True)
    assert dif_audit.chosen(bank) == whole
    Tally.objects.update(answers=1)
    assert dif_audit.chosen(bank) == early != whole
