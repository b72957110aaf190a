import pytest

from surveys.models import Answer, Block, Lease
from surveys.setup import waves
from tests.fixtures.study import JOIN


def stored():
    given = Answer.objects.exclude(status="pending").order_by("position")
    return [(answer.status, answer.value) for answer in given]


def test_an_answer_is_stored_as_the_option_shown_in_its_slot(new_phone):
    phone = new_phone()
    first_shown = [question.options[0] for question in phone.get(JOIN).context["questions"]]
    phone.finish(**{f"q{position}": 1 for position in range(1, 11)})
    answers = Answer.objects.order_by("position")
    assert [answer.revision.options[answer.value - 1] for answer in answers] == first_shown


def test_finishing_keeps_what_was_saved_skips_the_rest_and_ends_the_lease(new_phone):
    phone = new_phone()
    token = phone.token()
    assert phone.save(q1=4, c1="clearly", m1=2500, t1=1, quietly=1).status_code == 204
    assert [phone.finish(token, q3=2, c3="cannot").status_code for _ in range(2)] == [302, 302]
    assert stored()[:3] == [("answered", 4), ("skipped", None), ("cannot_answer", 2)]
    assert Answer.objects.get(position=1).milliseconds == 2500
    assert Block.objects.get().seconds is not None
    assert not Lease.objects.exists()


def test_a_late_retry_does_not_undo_a_later_change(new_phone):
    phone = new_phone()
    for option, turn in ((1, 1), (2, 2), (1, 3), (2, 2)):
        assert phone.save(q1=option, t1=turn, quietly=1).status_code == 204
    assert stored() == [("answered", 1)]


def test_a_retry_does_not_overtake_a_change_that_came_back_to_the_stored_option(new_phone):
    phone = new_phone()
    for option, turn in ((1, 1), (1, 3), (2, 2)):
        phone.save(q1=option, t1=turn)
    assert stored() == [("answered", 1)]


def test_a_finished_block_says_that_it_cannot_change(new_phone):
    phone = new_phone()
    token = phone.token()
    phone.finish(q1=4)
    refused = phone.save(token, q1=1, quietly=1)
    assert (refused.status_code, refused["Civiq-Refused"]) == (409, "block_finished")
    assert stored()[0] == ("answered", 4)


@pytest.mark.parametrize(
    "forged",
    [
        {"q11": 1},
        {"q1": 0},
        {"q1": 6},
        {"q1": -1},
        {"q1": "Agree"},
        {"q1": "9" * 40},
        {"q1": 1, "c1": "somewhat"},
        {"q2": 1, "c2": "clearly"},
        {"q1": 1, "m1": "NaN"},
    ],
)
def test_a_forged_answer_is_refused_and_stores_nothing(new_phone, forged):
    assert new_phone().finish(q3=1, **forged).status_code == 400
    assert stored() == []


def test_a_blocks_id_without_its_token_is_refused(new_phone):
    phone = new_phone()
    for token in (Block.objects.get().pk, phone.token()[:-1] + "é", "x"):
        assert phone.save(token, q1=1).status_code == 400
    assert stored() == []


def test_a_paused_wave_lets_blocks_in_hand_finish_and_hands_out_none(link, new_phone):
    phone = new_phone()
    waves.set_state(wave=link.wave, state="paused", by=None)
    assert phone.finish(q1=4).status_code == 302
    assert phone.another_block().status_code == 409
