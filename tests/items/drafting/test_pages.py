import threading
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from studies.jobs import worker
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import new_study
from tests.items.drafting.servers import obliging

PAGE = "/studies/harbour/items/draft/"


@pytest.fixture
def editor(client, staff):
    client.force_login(staff.editor)
    return client


def test_the_page_says_what_is_missing(editor, endpoint):
    assert "Add sources" in editor.get(PAGE).text
    endpoint.is_active = False
    endpoint.save()
    assert "An administrator adds one" in editor.get(PAGE).text


def test_a_link_narrows_the_estimate_to_a_source_or_a_topic(editor, study, endpoint, new_source):
    source, _, _ = new_source(), new_source(), new_source(topic="Tourism")
    theme = new_source(topic="History", pool="knowledge").topics.get()
    queries = ["", f"?source={source.pk}", f"?topic={source.topics.get().pk}"]
    assert [editor.get(PAGE + each).context["estimate"].drafts for each in queries] == [30, 10, 20]
    assert "no subject expert has vetted" in editor.get(f"{PAGE}?topic={theme.pk}").text


def test_a_wrong_choice_starts_nothing(editor, study, endpoint, new_source):
    new_source()
    foreign = new_study("other").topics.create(name="Theirs")
    for query in (f"topic={foreign.pk}", "source=x", "kind=attention", "per_source=0"):
        assert "Mend the marked" in editor.post(f"{PAGE}?{query}", {"nonce": uuid4()}).text
    for dollars in ("-1", "nan", "lots"):
        assert "errorlist" in editor.post(PAGE, {"nonce": uuid4(), "dollars": dollars}).text
    assert not study.jobs.exists()


def test_a_form_sent_twice_spends_one_budget(editor, study, endpoint, new_source):
    new_source()
    form = {"nonce": uuid4(), "tokens": 10}
    first = editor.post(PAGE, form)
    worker.run_next()
    assert editor.post(PAGE, form).url == first.url
    assert study.jobs.get().status == "spent"


def test_a_run_leads_to_its_own_drafts_and_on_to_review(editor, staff, new_source, draft):
    new_source()
    earlier = draft(per_source=2)
    new_source(topic="Tourism")
    run = draft(per_source=2)
    own = set(run.items.all())
    assert own
    assert own.isdisjoint(earlier.items.all())
    bank, review = f"/studies/harbour/items/?run={run.pk}", 'href="/studies/harbour/review/">Go to'
    shown = editor.get(run.get_absolute_url()).text
    assert f'href="{bank}"' in shown
    assert review in shown
    for query in ("", "&status=draft", "&kind=value"):
        reply = editor.get(bank + query)
        assert set(reply.context["page"].items) == own
        assert review in reply.text

    editor.force_login(staff.lead)
    assert review not in editor.get(run.get_absolute_url()).text
    new_study("other").memberships.create(user=staff.lead, role="lead")
    assert "no such drafting run" in editor.get(bank.replace("harbour", "other")).text


def test_the_pages_take_the_same_queries_however_much_there_is(editor, new_source, draft):
    def count_queries(run):
        with CaptureQueriesContext(connection) as queries:
            assert editor.get(PAGE).context["estimate"].calls
            assert editor.get(run.get_absolute_url()).status_code == 200
        return len(queries)

    new_source()
    few = count_queries(draft(per_source=1))
    for number in range(5):
        new_source(topic=f"Topic {number}")
        run = draft(per_source=3)
    assert count_queries(run) == few


@pytest.mark.django_db(transaction=True)
def test_an_editor_runs_out_of_budget_resumes_and_cancels(
    staff, study, server, endpoint, new_source, live_server, open_as
):
    def work():
        worker.run_next()
        connection.close()

    new_source(), new_source()
    page = open_as(staff.editor, PAGE, PHONE)
    assert_usable(page)
    page.get_by_label("Kind of item").select_option("knowledge")
    expect(page.get_by_role("button", name="Start drafting")).to_be_disabled()
    page.goto(live_server.url + PAGE)
    page.get_by_label("Budget in US dollars").fill("0.001")
    page.get_by_role("button", name="Start drafting").click()
    page.wait_for_url("**/runs/*/")
    worker_thread = threading.Thread(target=work)
    worker_thread.start()
    page.get_by_text("The budget has no room").wait_for()
    worker_thread.join()
    assert_usable(page)

    may_answer = threading.Event()
    server.respond = lambda body: may_answer.wait(60) and obliging(body)
    page.get_by_label("Budget in US dollars").fill("1")
    page.get_by_role("button", name="Resume").click()
    page.get_by_text("Waiting to start").wait_for()
    worker_thread = threading.Thread(target=work)
    worker_thread.start()
    page.get_by_text("await a reply").wait_for()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("This was cancelled").wait_for()
    worker_thread.join()
    assert not study.items.exists()  # It did not wait for the reply.

    may_answer.set()
    page.get_by_role("button", name="Resume").click()
    page.get_by_text("Waiting to start").wait_for()
    worker_thread = threading.Thread(target=work)
    worker_thread.start()
    page.get_by_text("The run has finished").wait_for()
    worker_thread.join()
    assert (page.locator(".records tbody tr").count(), study.items.count()) == (10, 20)
