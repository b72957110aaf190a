import logging
import random
from html import unescape

import pytest
from django.urls import NoReverseMatch, resolve, reverse

from civiq.logs import Discreet
from items.bank import index
from items.bank.exchange import import_items
from items.sources.models import Source
from studies import navigation
from studies.accounts import staff as staffing
from studies.models import Role
from studies.search.pages import _pages, described
from studies.words import Query, words_of
from surveys.keys import exported_id
from tests.fixtures.study import knowledge_row, new_study, value_row, write_rows

SEARCH = "/studies/harbour/search/"


@pytest.fixture
def found(client, staff):
    """The titles that a search finds, by the label of their group."""

    def search(q, user=staff.lead):
        client.force_login(user)
        groups = client.get(SEARCH, {"q": q}).context["groups"]
        return {group["label"]: [hit.title for hit, _ in group["hits"]] for group in groups}

    return search


def fill(study, tmp_path, mark):
    row = value_row("V1", f"Ferry fares {mark}", topic=f"Ferry routes {mark}")
    import_items(study=study, path=write_rows(tmp_path / "items.csv", [row]), by=None)
    Source.objects.create(study=study, title=f"Ferry news {mark}", text="Text.", digest="1")
    staffing.add(study=study, username=f"ferry-{mark}", roles=[Role.EDITOR], by=None)


def test_each_role_finds_only_what_it_may_open_in_this_study(study, staff, found, tmp_path):
    fill(study, tmp_path, "here")
    fill(other := new_study("other"), tmp_path, "there")
    other.memberships.create(user=staff.lead, role=Role.LEAD)
    workshop = {
        "Topics": ["Ferry routes here"],
        "Items": ["Ferry fares here"],
        "Sources": ["Ferry news here"],
    }
    expected = {Role.LEAD: workshop | {"People": ["ferry-here"]}, Role.FIELD: {}}
    for role in Role:
        assert found("ferry", vars(staff)[role]) == expected.get(role, workshop), role
    assert found("V1") == {"Items": ["Ferry fares here"]}
    assert found("V1", staff.field) == {}


def test_each_role_finds_only_pages_that_open_for_it(client, staff, rf, counted_once):
    opened = set()
    for role in Role:
        request = rf.get(SEARCH)
        request.user, request.roles = vars(staff)[role], frozenset([role])
        request.study = request.user.memberships.get().study
        for page, _ in _pages(request):
            rule = resolve(page.url).func.rule
            assert rule is None or role in rule.roles, (role, page.url)
            if page.url not in opened:
                opened.add(page.url)
                client.force_login(request.user)
                assert client.get(page.url).status_code in (200, 302), page.url
    assert len(opened) > 50


def test_the_sites_own_pages_are_found_by_administrators_alone(staff, found):
    assert found("backups") == {}
    staff.lead.is_superuser = True
    staff.lead.save()
    assert found("backups") == {"Pages": ["Backups"]}


def test_everyday_words_lead_to_their_page(client, staff):
    for user, q, name in [
        (staff.lead, "invite", "staff"),
        (staff.lead, "How do I invite someone?", "staff"),
        (staff.lead, "QR", "waves"),
        (staff.lead, "qr codes", "waves"),
        (staff.lead, "IRB", "consent"),
        (staff.lead, "sample si", "planner"),
        (staff.lead, "sources", "sources"),
        (staff.editor, "upload pdf", "sources-upload"),
        (staff.field, "redeem", "desk"),
        (staff.researcher, "download answers", "exports"),
    ]:
        client.force_login(user)
        best, _ = client.get(SEARCH, {"q": q}).context["groups"][0]["hits"][0]
        assert best.url == reverse(name, args=["harbour"]), q


def test_everyday_words_belong_to_real_pages():
    tabs = {tab.url_name for tab in navigation._tabs}
    for name, page in described().items():
        assert name in tabs or "label" in page, name
        try:
            reverse(name, args=[] if "on" in page else ["harbour"])
        except NoReverseMatch:
            pytest.fail(f"pages.toml describes {name}, which is no page.")


def test_no_respondent_is_found(people, staff, found):
    person = people[0]
    for q in (str(person.pk), exported_id(person.pk)):
        for role in Role:
            assert found(q, vars(staff)[role]) == {}


def test_a_code_leads_and_unfinished_words_count(add_items, found):
    add_items(
        value_row("V-70", "Rents should be capped."),
        value_row("V-7", "Rents should be free."),
        knowledge_row("staff", "Who rents the pier?"),
    )
    assert found("v-7") == {"Items": ["Rents should be free.", "Rents should be capped."]}
    assert found("rent ca")["Items"] == ["Rents should be capped."]
    assert found("rent ap") == {}
    assert found("pier herring")["Items"] == ["Who rents the pier?"]


def test_case_and_accents_do_not_count_in_any_sort(study, add_items, found):
    add_items(value_row("V1", "ÉCOLES should open.", topic="Écoles"))
    Source.objects.create(study=study, title="ÉCOLES de Łódź", text="x", digest="1")
    for q in ("écol", "ECOLES"):
        assert list(found(q)) == ["Topics", "Items", "Sources"]
    assert found("lodz ecoles") == {"Sources": ["ÉCOLES de Łódź"]}
    assert found("coles") == {}


def test_a_long_wording_is_cut_around_the_word_and_stays_text(add_items, client, staff):
    add_items(value_row("V1", "Filler words. " * 40 + "<b>Zeppelin</b> " + "more " * 80))
    client.force_login(staff.editor)
    for address in (SEARCH, f"{SEARCH}suggestions/"):
        text = client.get(address, {"q": '"><b>zeppelin'}).text
        assert "&gt;<mark>Zeppelin</mark>&lt;" in text
        assert "<b>" not in text
        assert text.count("Filler") < 5


def test_odd_searches_get_a_reason(client, staff):
    client.force_login(staff.lead)
    for q, said in [
        ("%*'", "letters or digits"),
        ("a\0b", "letters or digits"),
        ("x" * 1001, "at most 1,000 characters"),
        (" ".join(f"w{n}" for n in range(41)), "at most 40 words"),
        ("NEAR(x) OR 'y':* \\", "matches"),
    ]:
        for address in (SEARCH, f"{SEARCH}suggestions/"):
            assert said in unescape(client.get(address, {"q": q}).text), q


def test_a_failed_search_logs_no_typed_word(client, staff, caplog, monkeypatch):
    def fail(matches, _):
        raise ValueError(matches.params)

    monkeypatch.setattr(index, "oldest", fail)
    client.force_login(staff.lead)
    client.raise_request_exception = False
    logging.getLogger("django.request").addHandler(caplog.handler)
    try:
        assert client.get(SEARCH, {"q": "parole"}).status_code == 500
    finally:
        logging.getLogger("django.request").removeHandler(caplog.handler)
    logged = "".join(map(Discreet().format, caplog.records))
    assert "search/" in logged
    assert "parole" not in logged


def test_the_marked_pieces_make_up_the_text():
    text = "Crème, crémerie; écrémé 東京"
    pieces = Query.of("creme 京").marked(text)
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, is_sought in pieces if is_sought] == ["Crème", "crémerie", "京"]


def test_a_query_matches_the_words_that_the_index_would_hold():
    rng, outcomes = random.Random(0), set()
    for _ in range(3000):
        text, typed = ("".join(rng.choices("aaÁøb1 -_東", k=size)) for size in (12, 4))
        query, words = Query.of(typed), words_of(text)
        expected = all(
            any(word.startswith(sought) for word in words)
            if len(sought) >= 3 or sought == query.words[-1]
            else sought in words
            for sought in query.words
        )
        assert query.matches(text) == expected, (text, typed)
        outcomes.add(expected)
    assert outcomes == {True, False}
