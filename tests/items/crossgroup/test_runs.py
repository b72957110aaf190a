import threading

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from items.crossgroup import backlog, tasks
from items.crossgroup.comparisons import store
from items.crossgroup.models import Comparison
from items.crossgroup.shift import Tally
from items.models import Item
from items.new_items import revision_of
from studies import jobs
from studies.jobs import worker
from studies.models import Job, Study
from tests.fixtures.study import knowledge_row, value_row
from tests.llms.faulty_server import chat, error, serve
from tests.llms.stored import endpoint_of

PAGE = "/studies/harbour/review/cross-group/"


@pytest.fixture(autouse=True)
def own_cache(settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path


@pytest.fixture
def editor(client, staff):
    client.force_login(staff.editor)
    return client


def endpoint_at(url, model="m", **more):
    return endpoint_of(Study.objects.get(), name=model, base_url=url, model=model, **more)


def values(count, first=0):
    return [value_row(f"V{n}", f"Statement {n} is right.") for n in range(first, first + count)]


def result(item, point):
    member = Tally([6 * (option == point) for option in range(1, 6)])
    store(item.revision, Tally([5, 0, 0, 0, 0], 1), member, model="m", persona=item.study.persona)


def run(job):
    job.refresh_from_db()
    worker.run(job)
    job.refresh_from_db()
    return job.status


def test_a_real_model_is_asked_from_an_items_page(editor, add_items, model_server, monkeypatch):
    monkeypatch.setattr("items.crossgroup.comparisons.MAX_TOKENS", 8)
    [item] = add_items(knowledge_row("K1"))
    form = {"endpoint": endpoint_at(model_server, "smol").pk}
    assert "Ask smol" in editor.get(item.get_absolute_url()).text
    first, again = (editor.post(f"{PAGE}start/{item.pk}/", form).url for _ in range(2))
    assert first == again
    assert item.study.audit_trail.filter(action="cross_group.started").count() == 1
    assert run(Job.objects.get(kind="cross-group")) == "done"
    page = editor.get(first, follow=True)
    assert page.redirect_chain[-1][0] == item.get_absolute_url()
    assert "key found in" in page.text
    assert "Ask smol" not in page.text
    assert [tally.asked for tally in Comparison.objects.get().tallies] == [6, 6]


def test_a_failed_run_resumes_with_only_what_awaits_review_and_is_unasked(study, staff, add_items):
    add_items(*values(3), value_row("A1", "Choose Agree.", kind="attention", answer=4))
    add_items(value_row("DONE"), approved=True)
    with serve(lambda call, _: error(401) if call == 18 else chat("Agree")) as server:
        stored = endpoint_at(server.url, concurrency=1, input_price=1)
        [before] = backlog.backlogs(study)
        job = tasks.start(study=study, endpoint_id=stored.pk, by=staff.editor)
        assert (run(job), Comparison.objects.count()) == ("failed", 1)
        assert "wants a key" in job.message
        [after] = backlog.backlogs(study)
        jobs.resume(job=job, by=staff.editor)
        assert (run(job), job.done, job.total) == ("done", 3, 3)
    assert (before.requests, len(server.seen)) == (36, 37)
    assert after.cost == pytest.approx(before.cost * 2 / 3)
    assert after.cost > 0


def test_reasoning_that_never_ends_counts_as_unreadable(study, add_items):
    add_items(*values(1))
    with serve(lambda *_: chat(None, "length")) as server:
        assert (
            run(tasks.start(study=study, endpoint_id=endpoint_at(server.url).pk, by=None)) == "done"
        )
    assert Comparison.objects.get().tallies[0].invalid == 6


def test_cancelling_does_not_wait_for_a_hung_call(study, staff, add_items, monkeypatch):
    add_items(*values(1))
    released, stop_if_cancelled = threading.Event(), jobs.stop_if_cancelled

    def cancel_once_it_hangs(job):
        if server.seen:
            jobs.cancel(job=job, by=staff.lead)
        stop_if_cancelled(job)

    monkeypatch.setattr(jobs, "stop_if_cancelled", cancel_once_it_hangs)
    with serve(lambda *_: (released.wait(60), chat("Agree"))[1]) as server:
        status = run(tasks.start(study=study, endpoint_id=endpoint_at(server.url).pk, by=None))
        released.set()
    assert (status, len(server.seen), Comparison.objects.count()) == ("cancelled", 1, 0)


def test_a_long_run_gives_way_to_one_item(study, staff, add_items, monkeypatch):
    monkeypatch.setattr(tasks, "_TURN", 0)
    *_, last = add_items(*values(3))
    with serve(lambda *_: chat("Agree")) as server:
        start = {"study": study, "endpoint_id": endpoint_at(server.url).pk, "by": None}
        whole, one = tasks.start(**start), tasks.start(**start | {"by": staff.editor}, item=last)
        assert [run(whole), run(one), run(whole)] == ["queued", "done", "done"]
    assert Comparison.objects.count() == 3


def test_a_retired_endpoint_and_a_wrong_role_are_refused(editor, study, staff):
    stored = endpoint_at("http://localhost/v1", is_active=False)
    assert "is retired" in editor.post(f"{PAGE}start/", {"endpoint": stored.pk}, follow=True).text
    assert "Choose a model" in editor.post(f"{PAGE}start/", {"endpoint": "x"}, follow=True).text
    with pytest.raises(PermissionDenied):
        tasks.start(study=study, endpoint_id=stored.pk, by=staff.researcher)
    assert not Job.objects.exists()


def test_with_no_endpoint_the_pages_say_who_can_add_one(editor, add_items):
    [item] = add_items(*values(1))
    for address in (PAGE, item.get_absolute_url()):
        assert "An administrator can add one" in editor.get(address).text


def test_the_largest_shifts_of_present_wordings_come_first(editor, add_items):
    items = add_items(*values(4))
    for item, point in zip(items, (2, 5, 3, 4), strict=True):
        result(item, point)
    reworded = revision_of(items[3], items[3].revision.wording, number=2, by=None)
    reworded.save()
    Item.objects.filter(pk=items[3].pk).update(current_revision=reworded)
    page = editor.get(PAGE)
    assert [row.revision.item.code for row in page.context["page"]] == ["V1", "V2", "V0"]
    assert "1 of 6 refused" in page.text
    assert "scale points" not in editor.get(items[3].get_absolute_url()).text


def test_the_page_keeps_a_constant_number_of_queries(editor, add_items):
    def queries(rows, model):
        endpoint_at("http://localhost/v1", model)
        for item in add_items(*rows):
            result(item, 2)
        with CaptureQueriesContext(connection) as made:
            assert editor.get(PAGE).status_code == 200
        return len(made)

    assert queries(values(1), "m") == queries(values(60, first=1), "n")
