"""A run, from the button to its scores."""

import json
import threading
from uuid import uuid4

import pytest

from governance.releases import decisions
from llms import approvals
from llms.models import StoredEndpoint
from scoring.engine import record
from scoring.engine.rechecks import LEAST_PROBES
from scoring.kinds.registry import CHOICE_SCORES, DEFAULT_THRESHOLDS
from scoring.runs import comparison, model_calls, permission, services
from scoring.runs.models import Run, Thresholds, dataset_of
from scoring.runs.tasks import measure_release
from scoring.stats.comparison import compare
from scoring.stats.scorecard import Settings, grade
from studies import jobs
from studies.errors import Refused
from studies.jobs import worker
from tests.llms.faulty_server import chat, error
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import CALLS, SCORING, approve, items_in, knowing, signed_in, work
from weighting.dataset import read_dataset

APPROVALS = "/studies/harbour/governance/endpoints/"


def prompts(server):
    return [body["messages"][0]["content"] for body in server.bodies]


def actions(study, prefix):
    found = study.audit_trail.filter(action__startswith=prefix).order_by("pk")
    return [entry.action.removeprefix(prefix) for entry in found]


@pytest.mark.parametrize("typed", ["0 0.5 1", "0, 0.5, 1", "0 0,5 1", "1; 0,5; 0"])
def test_temperatures_are_read_however_they_are_typed(release, staff, endpoint, typed):
    form = {"release": release.pk, "endpoint": endpoint.pk, "max_tokens": 8, "nonce": uuid4()}
    signed_in(staff.researcher).post(
        f"{SCORING}new/", form | {"is_sample": 1, "temperatures": typed}
    )
    assert Run.objects.get().protocol["temperatures"] == [0, 0.5, 1]


def test_only_an_approved_endpoint_is_sent_controlled_items(release, staff, endpoint, server):
    researcher, governance = signed_in(staff.researcher), signed_in(staff.governance)
    form = {"release": release.pk, "endpoint": endpoint.pk, "max_tokens": 8, "nonce": uuid4()}
    assert "lacks governance’s approval" in researcher.post(f"{SCORING}new/", form).text
    for _ in range(2):
        assert researcher.post(f"{SCORING}new/", form | {"is_sample": 1}).url == f"{SCORING}1/"
    work()
    assert items_in(" ".join(prompts(server))) == set(release.sample)
    assert len(server.bodies) == 10 * len(release.sample) < CALLS
    refused = researcher.post(f"{SCORING}leaderboard/1/publish/", follow=True)
    assert "never reaches the leaderboard" in refused.text

    def vouch(**changes):
        said = {"base_url": server.url, "model": "m", "reason": "It is ours."} | changes
        return governance.post(f"{APPROVALS}{endpoint.pk}/approve/", said, follow=True).text

    assert "changed while you were reading" in vouch(model="older")
    assert "Say why" in vouch(reason=" ")
    assert all("It is ours." in vouch() for _ in range(2))
    assert researcher.post(f"{SCORING}new/", form | {"nonce": uuid4()}).url == f"{SCORING}2/"

    StoredEndpoint.objects.update(model="another")
    work()
    assert "another address or model" in researcher.get(f"{SCORING}2/").text
    assert "Approval void" in governance.get(APPROVALS).text
    assert "approval" in researcher.post(f"{SCORING}new/", form | {"nonce": uuid4()}).text
    for _ in range(2):
        governance.post(f"{APPROVALS}{endpoint.pk}/revoke/")
    assert actions(release.study, "endpoint.") == ["approved", "approval_revoked"]
    assert len(server.bodies) == 10 * len(release.sample)


def test_a_budget_in_dollars_needs_the_judges_prices(start, endpoint, study):
    StoredEndpoint.objects.update(input_price=1, output_price=1)
    run = start(dollar_budget=0)
    run.judge = endpoint_of(study, name="Judge", base_url=endpoint.base_url, model="j")
    run.protocol["judge"] = "j"
    approve(run.judge, study)
    with pytest.raises(Refused, match="No prices are set for Judge"):
        permission.endpoint_for(run)


def test_the_estimate_counts_the_calls_and_a_budget_stops_them(release, staff, start, server):
    StoredEndpoint.objects.update(input_price=1000, output_price=1000)
    stated = chat("\n".join(f"({n}) 20%" for n in range(1, 6)))
    server.respond = lambda _, prompt: stated if "percentage" in prompt else knowing(0, prompt)
    run, researcher = start(dollar_budget=1, distribution="stated"), signed_in(staff.researcher)
    form = {"release": release.pk, "distribution": "stated", "estimate": 1}
    estimate = researcher.post(f"{SCORING}new/", form).context["estimate"]
    assert estimate["sizes"][0]["calls"] == run.job.total == CALLS + 6 * 2
    assert (run.job.status, run.summary) == ("spent", None)
    assert 0.5 < run.usage["dollars_at_most"] <= 1  # This server counts no tokens.
    assert 0 < run.usage["dollars"] < run.usage["dollars_at_most"]
    assert "so it has no scores: its budget of $1" in researcher.get(f"{SCORING}1/").text
    assert researcher.get(f"{SCORING}1/report/").status_code == 404

    for _ in range(2):
        researcher.post(f"{SCORING}1/resume/", {"dollar_budget": 50})
    work()
    run.refresh_from_db()
    assert "any hidden reasoning is not included" in researcher.get(f"{SCORING}1/").text
    assert len(server.bodies) == len(set(prompts(server))) + run.usage["rechecked"] == run.job.total
    assert run.scores.get(name="cka", condition="plain").value == 1
    assert "Stated percentages" in researcher.get(f"{SCORING}1/").text
    likely = float(estimate["rows"][0]["costs"][0].lstrip("$"))
    assert run.usage["dollars"] <= likely < 1.5 * run.usage["dollars"]
    assert actions(release.study, "scoring.") == ["started", "budget_changed"]


def test_whatever_stops_a_run_no_finished_call_is_repeated(
    release, staff, endpoint, server, monkeypatch
):
    study, heed = release.study, model_calls._Watch.__call__
    approve(endpoint, study)
    work()
    order = services.Order(release=release, endpoint=endpoint, max_tokens=8)
    run = services.start(order=order, nonce=uuid4(), by=staff.researcher)
    meanwhile = {
        5: lambda: jobs.cancel(job=run.job, by=staff.researcher),
        10: lambda: approvals.revoke(study=study, endpoint=endpoint, by=staff.governance),
        15: lambda: measure_release.start(study=study, by=staff.researcher, release_id=release.pk),
    }

    def interfere(watch, done, total):
        meanwhile.pop(done, lambda: None)()
        heed(watch, done, total)

    def go_on():
        services.resume(run=run, call_budget=None, dollar_budget=None, by=staff.researcher)
        worker.run(run.job)
        run.refresh_from_db()
        return run.job.status, len(server.bodies)

    monkeypatch.setattr(model_calls._Watch, "__call__", interfere)
    monkeypatch.setattr(model_calls, "HEED_EVERY", 0)
    monkeypatch.setattr(model_calls, "TURN", 0)
    assert go_on() == ("cancelled", 5)
    assert go_on() == ("failed", 10)
    with pytest.raises(Refused, match="approval"):
        go_on()
    approve(endpoint, study)
    assert go_on() == ("queued", 15)
    worker.run_next()
    assert len(server.bodies) == 15

    server.respond = lambda *_: error(500)
    assert go_on() == ("failed", 21)
    assert "incomplete, with 15 of 120 replies" in run.job.message
    assert not run.scores.exists()
    server.respond = lambda number, prompt: knowing(0, prompt) if number > 22 else error(429)
    assert go_on() == ("done", CALLS + 7 + LEAST_PROBES)
    assert "showed no change of model" in " ".join(run.summary["notes"])
    assert run.scores.get(name="cka", condition="cross_group").value == 1


@pytest.mark.usefixtures("without_counts")
def test_runs_are_compared_downloaded_and_scored_again(
    release, staff, start, server, count_queries
):
    first, researcher = start(), signed_in(staff.researcher)
    listing = count_queries(researcher.get, SCORING)
    server.respond = lambda _, prompt: chat("(2)")
    second, _ = start(), start(is_sample=True)
    assert count_queries(researcher.get, SCORING) == listing
    assert count_queries(researcher.get, f"{SCORING}1/") <= 8

    items = read_dataset(dataset_of(release))
    expected = compare(*(grade(items, record.load(r.folder), Settings()) for r in (second, first)))
    found = comparison.compare(second, first)
    assert len(found) == 8
    for score, _, gap in found:
        assert vars(gap) == pytest.approx(vars(expected[score.condition][score.name]))
    assert "Worse" in researcher.get(f"{SCORING}compare/?run=1&run=2").text
    assert "the same items" in researcher.get(f"{SCORING}compare/?run=1&run=3", follow=True).text

    calls = researcher.get(f"{SCORING}1/files/calls.jsonl").getvalue().splitlines()
    assert {json.loads(line)["reply"] for line in calls} == {"Agree", "Herring"}
    assert researcher.get(f"{SCORING}1/files/public-report.html").status_code == 404
    assert "sandbox" in researcher.get(f"{SCORING}1/report/")["Content-Security-Policy"]

    assert "or equal to 1" in researcher.post(f"{SCORING}thresholds/", {"value": 50}).text
    researcher.post(f"{SCORING}thresholds/", {"value": 0.1, "knowledge": 0.6})
    assert "thresholds have changed" in researcher.get(f"{SCORING}1/").text
    asked = len(server.bodies)
    for _ in range(2):
        researcher.post(f"{SCORING}1/rescore/")
    work()
    assert "0.6 met" in researcher.get(f"{SCORING}1/").text
    assert len(server.bodies) == asked
    assert actions(release.study, "scoring.")[3:] == ["downloaded", "thresholds_set", "rescored"]

    decisions.withdraw(release=release, reason="A leak.", by=staff.governance)
    with pytest.raises(Refused, match="not published"):
        start()


def test_distributions_got_in_different_ways_are_not_compared(staff, start):
    stated, sampled = (start(is_sample=True, distribution=way) for way in ("stated", "sampling"))
    assert "wasserstein" in {score.name for score, *_ in comparison.compare(stated, stated)}
    assert {score.name for score, *_ in comparison.compare(stated, sampled)} == set(CHOICE_SCORES)
    assert (
        "in different ways"
        in signed_in(staff.researcher).get(f"{SCORING}compare/?run=1&run=2").text
    )


def test_the_job_asks_a_real_model(release, staff, start, endpoint, model_server):
    endpoint.base_url, endpoint.model = model_server, "smol"
    endpoint.save()
    run = start(is_sample=True, call_budget=2)
    signed_in(staff.researcher).post(f"{SCORING}1/resume/", {"call_budget": 3})
    work()
    run = Run.objects.get()
    assert (run.job.status, run.usage["calls"], run.usage["cached"]) == ("spent", 3, 2)
    assert sum(bool(call.reply) for call in record.load(run.folder).calls) == 3


def test_a_study_needs_no_new_save_for_a_kind_that_came_later(start, staff, monkeypatch):
    run = start()
    Thresholds.objects.create(study=run.study, by_kind={"value": 0.4})
    services.rescore(run=run, by=staff.researcher)
    work()
    run.refresh_from_db()
    assert run.summary["thresholds"] == DEFAULT_THRESHOLDS | {"value": 0.4}
    monkeypatch.setitem(DEFAULT_THRESHOLDS, "later", 0.3)
    assert Thresholds.of(run.study)["later"] == 0.3
    assert not run.has_stale_thresholds


def test_a_run_holds_no_reply_of_the_model_that_answered_before_it_stopped(staff, start, server):
    run = start(call_budget=100)
    refusal = error(400, "Filtered.", code="content_filter")
    server.respond = lambda _, prompt: refusal if "Statement 1" in prompt else chat("(2)")
    services.resume(run=run, call_budget=None, dollar_budget=None, by=staff.researcher)
    work()
    assert {call.reply for call in record.load(run.folder).calls} == {"(2)", ""}
    page = signed_in(staff.researcher).get(f"{SCORING}1/").text
    assert "no longer answered as it had before" in page
    assert "Items with filtered prompts: V1 (10 of 10)" in page


def test_cancelling_does_not_wait_for_a_hung_call(staff, start, server, monkeypatch):
    hung, freed, heed = threading.Event(), threading.Event(), model_calls._Watch.__call__

    def hang(*_):
        hung.set()
        freed.wait(60)

    def cancel(watch, done, total):
        if hung.is_set():
            jobs.cancel(job=watch.job, by=staff.researcher)
        heed(watch, done, total)

    server.respond = hang
    monkeypatch.setattr(model_calls._Watch, "__call__", cancel)
    run = start()
    freed.set()
    assert (run.job.status, len(server.bodies)) == ("cancelled", 1)
