from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from items.oversight import samples
from items.oversight.models import Rating
from items.oversight.results import results_of
from items.review import decisions
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Role
from tests.fixtures.site import assert_usable
from tests.fixtures.study import value_row

REVIEW = "/studies/harbour/review/"
VERDICTS = {"k": "keep", "e": "edit", "r": "reject"}


@pytest.fixture
def draw(study, staff, add_items):
    add_items(*(value_row(f"CODE{n}", f"Statement {n} is right.") for n in range(12)))

    def drawn(size=4, seed=1, editors=(staff.editor, staff.editor2, staff.expert), **more):
        return samples.draw(
            study=study, size=size, editors=editors, seed=seed, by=staff.lead, **more
        )

    return drawn


def rate(sample, editor, letters):
    for pick, letter in zip(sample.picks.order_by("position"), letters, strict=False):
        samples.rate(pick=pick, verdict=VERDICTS[letter], by=editor)


def revisions(sample):
    return list(sample.picks.order_by("position").values_list("revision", flat=True))


def test_a_seed_gives_one_sample(draw):
    sample = draw()
    drawn = revisions(sample)
    assert draw() == sample
    with pytest.raises(Refused, match="another seed"):
        draw(size=5)
    sample.delete()
    assert revisions(draw()) == drawn != revisions(draw(seed=2))


def test_a_sample_needs_enough_items_and_editors(draw, staff, add_items):
    add_items(value_row("DONE"), approved=True)
    for asked, message in [
        ({"size": 13, "only_drafts": True}, "only 12"),
        ({"kind": "knowledge"}, "only 0"),
        ({"editors": [staff.editor]}, "at least two"),
        ({"editors": [staff.editor, staff.field]}, "at least two"),
    ]:
        with pytest.raises(Refused, match=message):
            draw(**asked)


def test_only_items_that_everyone_rated_count_and_no_item_changes(study, draw, staff):
    sample, before = draw(size=5), list(study.items.values())
    rate(sample, staff.editor, "kkkkk")
    rate(sample, staff.editor2, "kkkek")
    assert results_of(sample) is None
    rate(sample, staff.expert, "kerr")
    found = results_of(sample)
    assert (found.items, found.agreement.observed) == (4, pytest.approx(5 / 12))
    assert [split.pick.position for split in found.splits] == [4, 3, 2]
    assert dict(found.habits)[staff.expert] == [1, 1, 2]
    assert list(study.items.values()) == before


def test_a_rating_can_change_until_the_editors_last(draw, staff):
    sample = draw(size=2)
    for letters in ("k", "er", "er"):
        rate(sample, staff.editor, letters)
    with pytest.raises(Refused, match="ratings stand"):
        rate(sample, staff.editor, "k")
    samples.close(sample=sample, by=staff.lead)
    with pytest.raises(Refused, match="closed"):
        rate(sample, staff.expert, "k")
    assert sorted(Rating.objects.values_list("verdict", flat=True)) == ["edit", "reject"]


def test_only_an_unfinished_editor_is_left_out(client, draw, staff):
    sample = draw(size=2)
    for editor, letters in [(staff.editor, "kk"), (staff.editor2, "kk"), (staff.expert, "r")]:
        rate(sample, editor, letters)
    client.force_login(staff.lead)
    excuse = f"{REVIEW}agreement/1/excuse/"
    assert "has finished" in client.post(f"{excuse}{staff.editor.pk}/", follow=True).text
    assert "Kappa is undefined" in client.post(f"{excuse}{staff.expert.pk}/", follow=True).text
    listed = client.get(f"{REVIEW}agreement/").context["page"][0]
    assert (listed.given, listed.wanted) == (4, 4)
    with pytest.raises(Refused, match="not among"):
        rate(sample, staff.expert, "k")


def test_the_page_is_the_same_whatever_others_did_to_the_item(client, draw, staff):
    sample = draw(editors=[staff.editor, staff.editor2])
    revision = sample.picks.get(position=1).revision
    client.force_login(staff.editor)

    def seen():
        page = client.get(f"{REVIEW}sample/", follow=True)
        return page.text.replace(str(page.context["csrf_token"]), "")

    before = seen()
    rate(sample, staff.editor2, "r")
    reworded = replace(revision.wording, text="Another wording.")
    decisions.approve(revision=revision, wording=reworded, by=staff.expert)
    assert seen() == before
    assert revision.text in before
    assert "CODE" not in before
    client.force_login(staff.expert)
    assert client.get(f"{REVIEW}sample/1/1/").status_code == 404


def test_a_lead_who_rates_sees_no_results_before_finishing(client, study, draw, staff):
    both = staffing.add(study=study, username="both", roles=[Role.LEAD, Role.EDITOR], by=None)
    sample = draw(size=2, editors=[both, staff.editor])
    rate(sample, staff.editor, "kr")
    client.force_login(both)
    for letters, is_shown in [("k", False), ("ke", True)]:
        rate(sample, both, letters)
        assert ("Fleiss" in client.get(sample.get_absolute_url()).text) == is_shown


def test_a_demo_says_that_its_ratings_are_scripted(client, study, draw, staff):
    address = draw().get_absolute_url()
    client.force_login(staff.lead)
    for study.is_demo in (False, True):
        study.save()
        assert ("scripted" in client.get(address).text) == study.is_demo


def test_a_larger_sample_takes_no_more_queries(client, draw, staff):
    client.force_login(staff.lead)

    def queries_with(size):
        sample = draw(size=size, seed=size, editors=[staff.editor, staff.expert])
        rate(sample, staff.editor, "k" * size)
        rate(sample, staff.expert, "er" * size)
        with CaptureQueriesContext(connection) as queries:
            assert "Most disagreement" in client.get(sample.get_absolute_url()).text
            client.get(f"{REVIEW}agreement/")
        return len(queries)

    assert queries_with(2) == queries_with(12)


def test_an_editor_rates_by_keyboard_alone(open_as, draw, staff):
    draw(size=3)
    page = open_as(staff.editor, f"{REVIEW}sample/")
    assert_usable(page)
    for key in "kbrEk":
        page.wait_for_function("() => document.activeElement.id === 'rating'")
        with page.expect_navigation():
            page.keyboard.press(key)
    assert "You have rated 3 items" in page.content()
    given = Rating.objects.order_by("pick__position").values_list("verdict", flat=True)
    assert list(given) == ["reject", "edit", "keep"]
