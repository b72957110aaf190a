import json

import pytest

from studies.keys import KEY_BITS
from surveys import finished_blocks
from surveys.export import answer_columns
from surveys.models import Answer, Block, Respondent
from tests.fixtures.study import new_study


@pytest.mark.parametrize("scan_gain", [0, 100], ids=["by index", "by scan"])
def test_each_of_a_studys_answers_is_read_once_and_in_order(
    study, new_phone, monkeypatch, scan_gain
):
    monkeypatch.setattr(answer_columns, "SCAN_GAIN", scan_gain)
    monkeypatch.setattr(answer_columns, "BLOCKS_AT_ONCE", 1)
    phones = [new_phone(age="Under 40") for _ in range(4)]
    for phone in phones:
        phone.finish(q1=4, c1="roughly", m1=1234, q2=1)
    phones[0].another_block()
    phones[0].save(q1=2)
    first, second = Answer.objects.filter(position=3, status="skipped")[:2]
    Answer.objects.filter(pk=first.pk).update(id=0, value="Two\nlines, “quoted”")
    Answer.objects.filter(pk=second.pk).update(id=2**KEY_BITS - 1)
    other, moved = new_study("other"), study.respondents.exclude(blocks__number=2).first()
    Respondent.objects.filter(pk=moved.pk).update(study=other)
    moved.blocks.update(wave=other.waves.get())

    found = answer_columns.answers_of(study, "comprehension")
    for name in ("value", "order"):
        found[name] = [text and json.loads(text) for text in found[name]]
    found["milliseconds"] = found["milliseconds"].fillna(0)
    stored = Answer.objects.filter(respondent__study=study).exclude(status="pending")
    assert found.drop(columns=["seconds", "weight"]).to_dict("records") == [
        {
            **{name: vars(each)[name] for name in ("position", "status", "order", "comprehension")},
            "respondent": each.respondent_id,
            "block": each.block.number,
            "wave": each.block.wave_id,
            "revision": each.revision_id,
            "value": each.value or "",
            "milliseconds": each.milliseconds or 0,
        }
        for each in stored.order_by("respondent", "block__number", "position")
    ]
    assert len(found) == 31


def test_finished_blocks_are_counted_past_one_that_was_left(study, link, new_phone):
    new_phone()
    new_phone(age="Under 40")
    for _ in range(2):
        phone = new_phone(age="Under 40")
        phone.finish()
        phone.another_block()
        phone.finish()
    left = Block.objects.filter(number=1, is_finished=True).first()
    Block.objects.filter(pk=left.pk).update(is_finished=False)
    people = study.respondents.all()
    assert sorted(filter(None, finished_blocks.by_person(people))) == [1, 2]
    assert finished_blocks.by_link(people) == {link.pk: {1: 1, 2: 2}}
