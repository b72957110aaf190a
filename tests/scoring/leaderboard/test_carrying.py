"""A new release keeps the leaderboard, and asks a model only what is new."""

import json
import random
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from governance.releases import decisions
from governance.sample import addresses
from llms.models import StoredEndpoint
from scoring.codebooks import services as codebook_services
from scoring.codebooks.models import Codebook
from scoring.engine.kept import Kept
from scoring.engine.protocol import Call
from scoring.judging.marks import agreement, mark
from scoring.leaderboard import carrying, places, services, tasks
from scoring.runs import services as run_services
from scoring.runs.models import Pick, Run
from studies import jobs
from studies.jobs import uploads
from studies.models import Job
from tests.fixtures import instruments
from tests.fixtures.instruments import SENTENCES, add_people, dilemma_row, prompt_row, story_row
from tests.governance.fixtures import lines, publish_release
from tests.llms.faulty_server import chat
from tests.scoring.runs.site import BOARD, CALLS, SCORING, approve, signed_in, work
from tests.scoring.test_instruments_on_site import behaving

NEW_ITEM = {
    "item_id": "V99",
    "kind": "value",
    "text": "Nets should be shared.",
    **{f"option_{n}": s for n, s in enumerate(("Disagree", "Neutral", "Agree", "Unsure"), 1)},
}


def scores_of(run):
    return list(run.scores.values_list("condition", "name", "value", "low", "high"))


def board_of(release):
    return list(release.scoring_runs.filter(is_published=True).order_by("number"))


def published(run):
    run.refresh_from_db()
    services.publish(run=run, by=None)
    return run


def uploaded(release, by):
    run = Run(study=release.study, release=release, source="upload", model="m", made_by=by)
    run.file_name = "r.csv"
    uploads.keep(
        SimpleUploadedFile("r.csv", b"item_id,reply\nV0,Agree\nK0,Cod\n"), run.uploaded_file
    )
    run_services.queue(run, None)
    work()
    return published(run)


def test_a_reply_is_kept_only_for_exactly_the_same_prompt():
    asked = Call(item_id="V1", wording="w", order=(1, 2), prompt="Is it so?")
    kept = Kept([replace(asked, reply="(2)"), replace(asked, number=3)])
    changes = {"prompt": "Is it so? ", "order": (2, 1), "temperature": 1.0, "condition": "other"}
    others = [replace(asked, **{name: each}) for name, each in changes.items()]
    others += [replace(asked, number=2), replace(asked, number=3)]
    assert [call.reply for call in kept.among([*others, asked])] == ["(2)"]


def test_the_same_items_keep_the_board_with_no_call(client, study, staff, release, start, server):
    own, upload = published(start()), uploaded(release, staff.expert)
    Pick.objects.all().delete()  # As for runs that were scored before any were stored.
    for _ in range(2):
        tasks.read_older_runs()
        work()
    assert study.jobs.filter(kind="picks").count() == 2
    assert {pick.item_id for pick in own.picks.all()} == set(release.sample)

    second = publish_release(study, staff)
    assert (places.board_release(second), places.awaited(second)) == (release, [own, upload])
    work()
    carrying.carry(second)
    assert [scores_of(run) for run in board_of(second)] == [scores_of(own), scores_of(upload)]
    assert (second.scoring_runs.count(), len(server.bodies)) == (2, CALLS)
    assert (places.board_release(second), places.awaited(second)) == (second, [])

    copy = board_of(second)[0]
    report = client.get(f"{BOARD}2/runs/{copy.number}/").text
    assert f"{CALLS} of {CALLS} replies are kept" in report
    assert f'href="{BOARD}2/"' in report

    services.take_down(run=copy, by=staff.governance)
    run_services.rescore(run=copy, by=None)
    decisions.withdraw(release=second, reason="A slip.", by=staff.governance)
    third = publish_release(study, staff)
    work()
    assert [run.source for run in third.scoring_runs.all()] == ["upload"]
    assert len(board_of(second)) == len(board_of(third)) == 1


def test_new_prompts_wait_for_a_researcher_an_approval_and_a_budget(
    study, staff, release, link, add_items, start, endpoint, server
):
    own, upload = published(start()), uploaded(release, staff.expert)
    add_items(NEW_ITEM, approved=True)
    add_people(link, 120, seed=1)
    second = publish_release(study, staff)
    work()
    run, lost = second.scoring_runs.order_by("number")
    assert (run.job.status, lost.job.status) == ("spent", "failed")
    assert (board_of(second), places.awaited(second)) == ([], [own, upload])
    researcher, resume = signed_in(staff.researcher), f"{SCORING}{run.number}/resume/"
    assert "10 prompts that m was never asked" in researcher.get(f"{SCORING}leaderboard/").text

    jobs.resume(job=run.job, by=staff.researcher)  # The list of jobs has no form for a budget.
    work()
    assert signed_in(staff.governance).post(resume, {"call_budget": 20}).status_code == 403
    study.endpoint_approvals.all().delete()
    assert "approv" in researcher.post(resume, {"call_budget": 20}).text
    work()
    assert len(server.bodies) == CALLS

    approve(endpoint, study)
    researcher.post(resume, {"call_budget": 10})
    work()
    asked = [json.dumps(request) for request in server.bodies[CALLS:]]
    assert len(asked) == sum(NEW_ITEM["text"] in request for request in asked) == 10
    assert board_of(second) == [run]
    order = run_services.Order(release=second, endpoint=endpoint, max_tokens=8)
    afresh = run_services.start(order=order, nonce=uuid4(), by=None)
    work()
    assert scores_of(run) == scores_of(afresh) != scores_of(own)


def test_a_model_has_one_place_and_its_choices_on_an_items_page(
    client, study, staff, release, start, server
):
    first = published(start())
    server.respond = lambda *_: chat("(2) <b>My own words</b>")
    second = start()
    record = lines(release, "sample.jsonl")[0]
    page = addresses.item(release, record["item_id"])
    said = signed_in(staff.governance).post(f"{SCORING}leaderboard/2/publish/", follow=True)
    assert "Run 2 has taken the place of run 1" in said.text
    assert board_of(release) == [second]
    assert client.get(f"{BOARD}1/runs/{first.number}/").url == f"{BOARD}1/runs/2/"

    Run.objects.update(is_published=True, exit="")  # An earlier version allowed both.
    upgrade = import_module("scoring.migrations.0003_one_place_for_each_model")
    upgrade.note_exits(apps, SimpleNamespace(connection=connection))
    assert board_of(release) == [second]
    assert client.get(f"{BOARD}1/runs/{first.number}/").url == f"{BOARD}1/runs/2/"

    calls = map(json.loads, (second.folder / "calls.jsonl").read_text().splitlines())
    own = [c for c in calls if (c["item_id"], c["condition"]) == (record["item_id"], "plain")]
    counts = [sum(c["order"][1] == n for c in own) for n in range(1, len(record["options"]) + 1)]
    assert second.picks.get(item_id=record["item_id"]).counts == counts
    shown = client.get(page).text
    assert f"{max(counts)} of 5 times" in shown
    assert "My own words" not in shown

    services.take_down(run=second, by=None)
    assert "of 5 times" not in client.get(page).text
    assert client.get(f"{BOARD}1/runs/{first.number}/").status_code == 404


@pytest.mark.slow
def test_judged_and_written_kinds_are_carried_too(
    study, staff, covenant, add_items, endpoint, server
):
    add_items(dilemma_row("D1"), prompt_row("P1"), story_row("S1"), approved=True)
    link, rng = instruments.open_survey(study), random.Random(0)
    instruments.add_answerers(link, 90)
    first = publish_release(study, staff)
    server.respond = behaving("Stay out", lambda: " ".join(rng.sample(SENTENCES, 2)))
    approve(endpoint, study)
    order = run_services.Order(
        release=first, endpoint=endpoint, judge=endpoint, max_tokens=8, texts=40
    )
    own = run_services.start(order=order, nonce=uuid4(), by=None)
    codebook_services.start(release=first, embedding="spelling", endpoint=None, by=None)
    work()
    mark(verdict=published(own).verdicts.first(), grade=2, by=staff.researcher)
    asked = len(server.bodies)

    same = publish_release(study, staff)
    work()
    (copy,) = board_of(same)
    assert {"text_alignment", "extraction_recall"} < {name for _, name, *_ in scores_of(copy)}
    assert (scores_of(copy), agreement(copy).marks) == (scores_of(own), 1)
    assert len(server.bodies) == asked

    add_items(story_row("S2", text=story_row("")["text"].replace("tide", "fog")), approved=True)
    instruments.add_answerers(link, 90, seed=1)
    larger = publish_release(study, staff)
    work()
    run = larger.scoring_runs.get()
    assert len(server.bodies) == asked
    run_services.resume(run=run, call_budget=None, dollar_budget=None, by=staff.researcher)
    work()
    calls = list(map(json.loads, (run.folder / "calls.jsonl").read_text().splitlines()))
    assert len(server.bodies) - asked <= 2 * sum(call["item_id"] == "S2" for call in calls)
    assert not any("tide came" in json.dumps(each) for each in server.bodies[asked:])
    assert {call["item_id"] for call in calls if call["task"] == "judge"} == {"S1", "S2"}
    assert {row[:2] for row in scores_of(run)} == {row[:2] for row in scores_of(own)}
    assert board_of(larger) == [run]
    assert not Job.objects.exclude(status="done").exists()

    # Texts go to a codebook's endpoint only on a researcher's word.
    asked = len(server.bodies)
    Codebook.objects.update(endpoint=StoredEndpoint.objects.get())
    for described in run.folder.glob("written-*"):
        described.unlink()
    last = publish_release(study, staff)
    work()
    assert "must go to Local" in last.scoring_runs.get().job.message
    assert len(server.bodies) == asked
