from datetime import date, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from items.topics import coverage, suggestions
from studies.jobs import worker
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import new_study, value_row
from tests.items.topics.test_suggestions import BODIES

TOPICS = "/studies/harbour/topics/"


@pytest.fixture
def lead(client, staff):
    client.force_login(staff.lead)
    return client


def names(study):
    return list(study.topics.order_by("pk").values_list("name", flat=True))


def test_a_pasted_list_is_added_without_its_bullets(lead, study):
    typed = "- Tolls\r\n\r\n2. <b>Fares</b>, buses\r\n1619 Project\r\ntolls"
    page = lead.post(f"{TOPICS}add/", {"names": typed, "pool": "timely"}, follow=True)
    assert names(study) == ["Tolls", "<b>Fares</b>, buses", "1619 Project"]
    assert "&lt;b&gt;Fares" in page.text
    assert "<b>" not in page.text


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"names": "Tolls"}, "Choose the pool"),
        ({"names": "Tolls\ttimely", "pool": "timely"}, "several columns"),
        ({"names": "Tolls\n" + "x" * 201, "pool": "timely"}, "limit of 200"),
    ],
)
def test_a_refused_list_stays_in_its_form(lead, study, typed, message):
    page = lead.post(f"{TOPICS}add/", typed)
    assert message in page.text
    assert "Tolls" in page.text
    assert names(study) == []


def test_a_table_is_added_whole_or_not_at_all(lead, study):
    def upload(text):
        file = SimpleUploadedFile("pool.csv", text.encode())
        return lead.post(f"{TOPICS}add/", {"file": file}, follow=True).text

    good = "topic,pool,quota\nTolls,timely,3\n"
    assert "pool.csv, row 3" in upload(good + "Fares,soon,1\n")
    assert "1 added" in upload(good)
    assert "0 added, 1 unchanged" in upload(good)


def test_the_list_counts_and_filters(lead, new_topic, new_source, add_items):
    tolls = new_topic("Tolls", category="Travel")
    new_topic("Boats", "knowledge")
    for _ in range(3):
        new_source(tolls)
    add_items(value_row("A", topic="Tolls"), value_row("B", topic="Tolls"), approved=True)
    add_items(value_row("C", topic="Tolls"), value_row("D", topic="Nets"))

    def listed(**query):
        page = lead.get(TOPICS, query).context["page"]
        return [(each.name, each.source_count, each.approved) for each in page]

    assert listed(q="OLL") == listed(category="Travel") == [("Tolls", 3, 2)]
    assert listed(pool="knowledge") == [("Boats", 0, 0)]
    assert listed(pool="none") == [("Nets", 0, 0)]


def test_coverage_finds_each_gap(study, new_topic, new_source):
    tolls, fares, feud = new_topic("Tolls"), new_topic("Fares"), new_topic("Feud", "conflict")
    boats = new_topic("Boats", "knowledge")
    limit = coverage.year_before(timezone.localdate())
    old = new_source(tolls, fares, feud, published_on=limit - timedelta(1))
    undated = new_source(tolls, feud)
    for _ in range(3):
        new_source(tolls, fares, feud, published_on=limit)
    new_source(feud, published_on=date(1990, 1, 1))
    assert {gap.name: list(gap.rows) for gap in coverage.gaps(study)} == {
        "thin": [boats, fares],
        "old": [old],
        "undated": [undated],
        "unvetted": [boats],
        "unsorted": [],
    }
    assert coverage.year_before(date(2028, 2, 29)) == date(2027, 2, 28)


def test_a_topics_forms_are_safe_to_replay(lead, study, new_topic):
    tolls, fares, nets = new_topic("Tolls"), new_topic("Fares"), new_topic("Nets")
    entries = study.audit_trail.count()
    for address, fields in [
        (f"{tolls.pk}/edit/", {"name": "Road tolls", "pool": "conflict"}),
        ("quotas/", {"total": 5, "scope": "timely"}),
        (f"{tolls.pk}/quota/", {"quota": 4}),
        (f"{fares.pk}/merge/", {"into": tolls.pk}),
        (f"{nets.pk}/remove/", {}),
    ]:
        for _ in range(2):
            assert lead.post(TOPICS + address, fields).status_code == 302
    assert list(study.topics.values_list("name", "quota")) == [("Road tolls", 7)]
    assert study.audit_trail.count() == entries + 5


def test_another_studys_topic_is_out_of_reach(lead, new_topic):
    theirs = new_study("other").topics.create(name="Theirs")
    assert lead.get(f"{TOPICS}{theirs.pk}/").status_code == 404
    lead.post(f"{TOPICS}{theirs.pk}/remove/")
    merged = lead.post(f"{TOPICS}{new_topic('Tolls').pk}/merge/", {"into": theirs.pk})
    assert merged.context["merge_form"].errors
    assert names(theirs.study) == ["Theirs"]


def test_empty_pages_say_what_to_do_first(lead):
    for address in ("", "quotas/", "coverage/", "suggestions/"):
        assert 'class="empty"' in lead.get(TOPICS + address).text


def test_pages_take_no_more_queries_as_the_pool_grows(lead, study, new_topic, new_source):
    first = new_topic("Tolls")
    addresses = ("", "coverage/", "coverage/?all=old", "quotas/", "suggestions/", f"{first.pk}/")

    def queries_with(words):
        for word in words:
            text = f"The {word} tax is high. We hate the {word} tax."
            topics = first, new_topic(word, "knowledge")
            new_source(*topics, text=text, published_on=date(2001, 1, 1))
        suggestions.search(study=study, by=None)
        with CaptureQueriesContext(connection) as queries:
            assert {lead.get(TOPICS + address).status_code for address in addresses} == {200}
        return len(queries)

    assert queries_with(["salt"]) == queries_with(["cod", "eel", "crab", "net", "rope"])


def test_an_expert_finds_a_keyword_and_vets_a_theme_on_a_phone(
    live_server, open_as, study, staff, new_topic, new_source
):
    new_topic("Boats", "knowledge")
    for body in BODIES:
        new_source(text=body)
    page = open_as(staff.expert, f"{TOPICS}suggestions/", PHONE)
    page.get_by_role("button", name="Search the sources").click()
    page.wait_for_url("**/jobs/**")
    assert worker.run_next()
    page.get_by_role("button", name="Timely: add Ferry fares").click()
    page.get_by_text("Ferry fares is now a topic").wait_for()
    assert_usable(page)
    page.goto(f"{live_server.url}{TOPICS}coverage/?all=unvetted")
    page.get_by_role("link", name="Boats").click()
    page.get_by_role("button", name="Vet this theme").click()
    page.get_by_text("Vetted by expert").wait_for()
    assert_usable(page)
    assert study.topics.get(name="Ferry fares").sources.count() == 2
