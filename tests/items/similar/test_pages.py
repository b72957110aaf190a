"""Deciding on pairs, and the aid beside an item."""

from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from items.review import decisions
from items.similar.models import Method, Pair
from items.similar.pairs import find_pairs
from items.similar.panels import near_duplicates

PAGE = "/studies/harbour/items/similar/"
TEXT = "The <b>harbour</b> should open on Sundays."


@pytest.fixture
def pair(study, write):
    write(TEXT, TEXT)
    find_pairs(study, Method.SPELLING)
    return Pair.objects.get()


def decide(client, user, pair, **data):
    client.force_login(user)
    return client.post(f"{PAGE}{pair.pk}/", data, follow=True).text


def statuses(study):
    return list(study.items.order_by("pk").values_list("status", flat=True))


def test_the_page_names_its_method_and_shows_text_as_text(client, staff, pair):
    client.force_login(staff.researcher)
    page = client.get(PAGE).text
    assert "Compared by spelling" in page
    assert page.count("&lt;b&gt;harbour") == 2
    assert "Keep both" not in page


def test_keeping_both_twice_is_recorded_once(client, study, staff, pair):
    for _ in range(2):
        assert "No pair is waiting" in decide(client, staff.editor, pair)
    assert study.audit_trail.filter(action="duplicates.kept").count() == 1


def test_two_editors_cannot_reject_one_item_each(client, study, staff, pair):
    for _ in range(2):
        assert "Rejected" in decide(client, staff.editor, pair, reject="later")
    assert "nothing was changed" in decide(client, staff.editor2, pair, reject="earlier")
    find_pairs(study, Method.SPELLING)
    assert "nothing was changed" in decide(client, staff.editor2, pair, reject="earlier")
    assert statuses(study) == ["draft", "rejected"]
    assert pair.later.reviews.get().comment == f"A near-duplicate of {pair.earlier.item}."


def test_rejecting_what_a_colleague_approved_goes_to_the_lead(client, study, staff, pair):
    decisions.approve(revision=pair.later, by=staff.editor2)
    assert "the lead will decide" in decide(client, staff.editor, pair, reject="later")
    assert statuses(study) == ["draft", "disputed"]


def test_only_the_lead_rejects_an_approved_item(client, study, staff, pair):
    for editor in (staff.editor, staff.editor2):
        decisions.approve(revision=pair.earlier, by=editor)
    assert "Only the lead can reject" in decide(client, staff.expert, pair, reject="earlier")
    assert statuses(study) == ["approved", "draft"]
    decide(client, staff.lead, pair, reject="earlier")
    assert statuses(study) == ["rejected", "draft"]


def test_the_aid_is_one_query_and_its_link_shows_only_that_items_pairs(
    client, study, staff, pair, write, django_assert_num_queries
):
    alone, *_ = write("Nets cost too much.", "Boats are loud.", "Boats are loud.")
    find_pairs(study, Method.SPELLING)
    request, item = SimpleNamespace(study=study), pair.later.item
    with django_assert_num_queries(1):
        ((other, percent),) = near_duplicates(request, item)["others"]
        assert (other.item.status, other.pk, percent) == ("draft", pair.earlier_id, 100)
    assert near_duplicates(request, alone) is None
    client.force_login(staff.editor)
    assert "Compare side by side" in client.get(item.get_absolute_url()).text
    assert list(client.get(PAGE, {"item": item.code}).context["page"]) == [pair]


def test_queries_do_not_grow_with_the_pairs(client, study, staff, pair, write):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(PAGE)
        return len(made)

    client.force_login(staff.editor)
    few = queries()
    write(*[TEXT] * 30)
    find_pairs(study, Method.SPELLING)
    assert queries() == few


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plan")
def test_the_aid_seeks_its_pairs_by_wording(study, pair):
    item = pair.later.item
    with CaptureQueriesContext(connection) as made:
        near_duplicates(SimpleNamespace(study=study), item)
    plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {made[0]['sql']}").fetchall())
    assert "(earlier_id=?)" in plan
    assert "(later_id=?)" in plan
