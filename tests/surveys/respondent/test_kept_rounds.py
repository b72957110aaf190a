"""A pack leaves out the page of a round only if the phone holds that very page."""

import re

import pytest

from items.translations.models import Approval, Translation
from surveys.models import Link, Spare
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.study import Phone
from tests.surveys.assignment.test_spares import bank, fetch  # noqa: F401


class Keeper:
    """It keeps rounds as offline.js does, and checks each against what a new phone is sent."""

    def __init__(self, phone):
        self.phone, self.kept = phone, {}

    def refill(self):
        """Return the places in the pack of the rounds whose pages were sent."""
        now = self.phone.token()
        self.pack = fetch(self.phone, now=now, kept=list(self.kept)).json()
        rounds = [self.pack["now"], *self.pack["spares"]]
        self.kept = {each["mark"]: each.get("html") or self.kept[each["mark"]] for each in rounds}
        whole = fetch(self.phone, now=now).json()
        fresh = [each["html"] for each in (whole["now"], *whole["spares"])]
        assert list(map(unmasked, self.kept.values())) == list(map(unmasked, fresh))
        return [place for place, each in enumerate(rounds) if "html" in each]


def unmasked(html):
    return re.sub(r'(csrfmiddlewaretoken" value=")\w+', r"\1", html)


EVERY = list(range(6))


@pytest.fixture
def keeper(new_phone):
    keeper = Keeper(new_phone())
    assert (keeper.refill(), keeper.refill()) == (EVERY, [])
    return keeper


def test_after_a_round_only_the_new_spare_and_the_coins_are_sent(fair, keeper):  # noqa: F811
    assert "<strong>0</strong>" in keeper.pack["coins"]
    keeper.phone.finish(q1=1)
    keeper.phone.another_block()
    assert keeper.refill() == [5]
    assert "<strong>10</strong>" in keeper.pack["coins"]


def test_a_saved_answer_renews_the_round_in_hand(keeper):
    keeper.phone.save(q1=1, t1=3)
    assert keeper.refill() == [0]


@pytest.mark.parametrize("change", ["phrase", "name"])
def test_new_words_renew_every_round(keeper, study, change):
    if change == "phrase":
        study.phrases.create(language=study.language, key="skip", original="Skip", text="Pass")
    else:
        study.name = "Another name"
        study.save()
    assert keeper.refill() == EVERY


def test_a_shared_device_keeps_its_rounds_though_its_forms_tokens_differ(link, new_phone):
    Link.objects.update(is_shared=True)
    keeper = Keeper(new_phone())
    assert (keeper.refill(), keeper.refill()) == (EVERY, [])


def test_a_corrected_translation_reaches_a_spare_as_it_is_opened(study, staff):
    study.other_languages = ["es"]
    study.save()
    study.consents.create(version=2, text="Terms.", translations={"es": "Condiciones."})

    def translate(revision, number):
        words = {"text": f"Texto {number}", "options": revision.options, "number": number}
        translation = Translation.objects.create(revision=revision, language="es", **words)
        Approval.objects.create(translation=translation, editor=staff.editor)

    revisions = [item.current_revision for item in study.items.all()]
    for revision in revisions:
        translate(revision, 1)
    phone = Phone()
    phone.get(f"{phone.home}?language=es")
    phone.post(f"{phone.home}consent/2/", {"s1": "yes"})
    phone.describe()
    keeper = Keeper(phone)
    keeper.refill()
    phone.finish(q1=1)
    first = Spare.objects.order_by("turn").first().revision_ids[0]
    translate(next(each for each in revisions if each.pk == first), 2)
    phone.another_block()
    assert keeper.refill() == [0, 5]
    assert "Texto 2" in keeper.pack["now"]["html"]


def test_another_persons_marks_and_round_get_nothing_of_theirs(keeper, new_phone):
    other = fetch(new_phone(), now=keeper.phone.token(), kept=list(keeper.kept)).json()
    assert other["now"] is None
    assert [sorted(each) for each in other["spares"]] == [["html", "mark", "token"]] * 5
