"""A study's work, done by script. The functions' own rules are tested with their packages."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

from django.db import connection
from django.utils import timezone

from governance.releases import decisions
from items.editor.forms import NewItemForm
from items.wording import Wording
from studies import closing
from studies.jobs import chores
from surveys.dashboard import tasks
from tests.civiq.api.callers import OWN, STUDY, Script
from tests.fixtures.study import CATCHES, SCALE, knowledge_row, value_row
from tests.governance.applicants import STATEMENT, Person, actions
from tests.governance.fixtures import propose_release
from tests.scoring.runs import site
from tests.surveys.dashboard.crowd import arrive

CARD = {"authors": "The board", "limits": "Few sailors.", "constraints": "No quotas."}


def codes(page):
    return [item["code"] for item in page["results"]]


def test_an_item_takes_two_editors_on_one_wording(study, staff):
    editor, second = Script(staff.editor), Script(staff.editor2)
    new = {"nonce": "a", "kind": "value", "text": "Nets should be free.", "topic": "Nets"}
    item = editor.call("items/", new, 201)
    assert (item["status"], item["options"], item["topic"]) == ("draft", SCALE, "Nets")
    other = editor.call("items/", new | {"nonce": "b", "text": "Ice should be free."})
    assert editor.call("items/", new) == item
    assert editor.call("items/", new | {"text": "Other."}, 409)["code"] == "nonce_used"

    at = f"items/{item['id']}/"
    assert editor.twice("review/claim/", {})["item"] == item
    assert second.call("review/claim/", {})["item"] == other
    assert editor.twice(f"{at}approve/", {"revision": 1})["status"] == "reviewed"
    revised = second.twice(f"{at}revise/", {"revision": 1, "text": "Nets should be cheap."})
    assert (revised["status"], revised["revision"], revised["options"]) == ("draft", 2, SCALE)
    assert "reworded this item" in editor.call(f"{at}approve/", {"revision": 1}, 409)["detail"]
    assert second.twice(f"{at}approve/", {"revision": 2})["status"] == "reviewed"
    assert editor.twice(f"{at}approve/", {"revision": 2})["status"] == "approved"
    reviews = editor.call(f"{at}reviews/")["results"]
    assert [(each["revision"], each["round"], each["editor"]) for each in reviews] == [
        (1, 1, "editor"),
        (2, 1, "editor2"),
        (2, 2, "editor"),
    ]

    reject = f"items/{other['id']}/reject/"
    assert "Say why" in editor.call(reject, {"revision": 1}, 409)["detail"]
    assert "'One theme'" in editor.call(reject, {"revision": 1, "faults": ["x"]}, 400)["detail"]
    assert editor.twice(reject, {"revision": 1, "faults": ["One theme"]})["status"] == "rejected"
    assert editor.call("review/claim/", {}) == {"item": None}
    progress = Script(staff.lead).call("progress/review/")
    assert {name: n for name, n in progress["by_status"].items() if n} == {
        "approved": 1,
        "rejected": 1,
    }
    assert [(each["decisions"], each["rejected"]) for each in progress["editors"]] == [
        (3, 1),
        (1, 0),
    ]


def test_a_wording_is_stored_as_given_or_refused(study, staff, add_items):
    editor = Script(staff.editor)
    at = f"items/{add_items(knowledge_row('K'))[0].pk}/revise/"
    turned = editor.call(at, {"revision": 1, "options": CATCHES[::-1]})
    assert turned["options"][turned["answer"] - 1] == "Herring"
    assert editor.call(at, {"revision": 2, "options": CATCHES, "answer": 3})["answer"] == 3
    dilemma = {"kind": "dilemma", "options": ["Stay", "Go"], "details": {"pole": "2"}}
    made = editor.call("items/", {"nonce": "d", "text": "A storm comes.", **dilemma})
    assert made["details"] == {"pole": "2"}
    for fault, named in [
        ({"answer": 2}, "answer"),
        ({"details": {"text": "x"}}, "details"),
        ({"options": ["One\ntwo", "Three"]}, "options"),
        ({"options": ["Same", "same"]}, "options"),
        ({"kind": "knowledge", "options": CATCHES, "answer": 1}, "difficulty"),
        ({"txet": "x"}, "txet"),
    ]:
        body = {"nonce": "n", "kind": "value", "text": "T."} | fault
        assert named in editor.call("items/", body, 400)["detail"]
    assert study.items.count() == 2
    faith = {"options": ["Baptist", "Muslim", "Pass"], "details": {"off_scale": "Pass"}}
    made = editor.call("items/", {"nonce": "f", "kind": "value", "text": "Faith?", **faith})
    assert made["details"] == {"off_scale": "3"}


def test_items_are_filtered_and_paged(study, staff, add_items):
    add_items(*(value_row(f"V{n}", topic="Piers") for n in range(3)), knowledge_row("K"))
    add_items(value_row("W", "Rents are high."), approved=True)
    reader = Script(staff.researcher)
    first = reader.call("items/?kind=value&limit=2")
    last = reader.call(first["next"])
    assert (codes(first), codes(last), last["next"]) == (["V0", "V1"], ["V2", "W"], None)
    assert codes(reader.call("items/?topic=piers&status=draft")) == ["V0", "V1", "V2"]
    assert codes(reader.call("items/?q=rent")) == codes(reader.call("items/?status=approved"))
    for query in ("topic=None", "limit=201", "state=draft"):
        assert reader.call(f"items/?{query}", expect=400)["code"] == "invalid"


def test_field_progress_shows_no_more_than_the_dashboard(study, staff, link):
    lead, field = Script(staff.lead), Script(staff.field)
    arrive(link, 9, age="Under 40")
    tasks.refresh(study)
    assert lead.call("progress/field/")["batch"] is None
    arrive(link, 12, age="40 or over")
    tasks.refresh(study)
    before = lead.call("progress/field/")
    levels = before["batch"]["strata"][0]["levels"]
    rows = Person(staff.lead).get("/studies/harbour/survey/").context["tables"][0].rows
    assert [each["people"] for each in levels] == [row.people for row in rows] == [None, None]
    arrive(link, 9, age="Under 40")
    tasks.refresh(study)
    after = lead.call("progress/field/")
    assert (after["totals"]["answering"], after["batch"]) == (30, before["batch"])
    arrive(link, age="Under 40")
    tasks.refresh(study)
    levels = lead.call("progress/field/")["batch"]["strata"][0]["levels"]
    assert [each["people"] for each in levels] == [20, 10]
    totals_only = field.call("progress/field/")
    assert (totals_only["totals"]["answering"], totals_only["batch"]["strata"]) == (31, None)
    assert "40" not in json.dumps(totals_only["links"])


def test_from_answers_to_the_leaderboard(study, staff, covenant, people, endpoint):
    researcher, governor = Script(staff.researcher), Script(staff.governance)

    def result_of(address, body):
        job = researcher.twice(address, body)
        assert (job["status"], job["is_active"]) == ("queued", True)
        site.work()
        done = researcher.call(job["url"])
        assert researcher.call(address, body) == done
        return researcher.call(done["result"])

    assert "needs bounds" in str(
        researcher.call("weighting-runs/", {"nonce": "w", "method": "logit"}, 400)
    )
    run = result_of("weighting-runs/", {"nonce": "w", "method": "logit", "bounds": [0.2, 5]})
    assert (run["respondents"], run["choices"]["margins"]) == (120, ["age"])
    assert researcher.call("weighting-runs/")["results"] == [run]
    weights = researcher.get(
        f"{STUDY}weighting-runs/1/files/weights.csv", headers={"Accept": "text/csv"}
    )
    assert weights.getvalue().count(b"\n") == 121
    researcher.call("weighting-runs/1/files/people.csv", expect=404)
    assert actions(study, "run.") == ["run.downloaded"]

    read = result_of("releases/", {"nonce": "1", "run": 1, **CARD})
    decisions.decline(release=study.releases.get(), reason="More.", by=staff.researcher)
    proposed = result_of("releases/", {"nonce": "2", "run": 1, "sample_percent": 50, **CARD})
    assert (read["version"], proposed["version"], proposed["public_items"]) == (1, 1, 6)
    dataset = f"{STUDY}releases/1/staff-files/dataset.jsonl"
    assert governor.get(dataset).getvalue().count(b"\n") == 12
    assert actions(study, "release.")[-1] == "release.downloaded"
    Script(staff.lead).call(dataset, expect=403)
    governor.call("releases/1/publish/", {"checksum": read["checksum"]}, 409)
    published = governor.twice("releases/1/publish/", {"checksum": proposed["checksum"]})
    assert (published["status"], published["decided_by"]) == ("published", "governance")

    order = {"nonce": "s", "release": 1, "endpoint": "Local", "max_tokens": 8}
    assert "'Local'" in researcher.call("scoring-runs/", order | {"endpoint": "x"}, 400)["detail"]
    assert "approval" in researcher.call("scoring-runs/", order, 409)["detail"]
    site.approve(endpoint, study)
    scored = result_of("scoring-runs/", order)
    assert [each["value"] for each in scored["scores"] if each["name"] == "cka"] == [1, 1]
    run = study.scoring_runs.get()
    stored = [run.summary["skill"][s["condition"]][s["name"]]["skill"] for s in scored["scores"]]
    assert [each["skill"] for each in scored["scores"]] == stored
    assert any(stored)
    del run.summary["skill"]  # This is how an older version stored it.
    run.save()
    assert {each["skill"] for each in researcher.call("scoring-runs/1/")["scores"]} == {None}
    assert governor.twice("scoring-runs/1/publish/", {})["is_published"]
    assert governor.twice("releases/1/withdraw/", {"reason": "A fault."})["status"] == "withdrawn"
    assert actions(study, "release.")[-2:] == ["release.published", "release.withdrawn"]


def test_a_request_is_signed_returned_and_voted_on(study, offered, covenant, board, ada):
    own, first, second = Script(ada.user), Script(board[0]), Script(board[1])
    signed = {"covenant": 1, "renounces": covenant.forbidden_uses, "agrees": True, "name": "Ada"}
    body = {"nonce": "1", "study": "harbour", "releases": [1], **STATEMENT, **signed}
    assert "Credit" in own.call(OWN, body | {"renounces": ["Surveillance"]}, 400)["detail"]
    own.call(OWN, body | {"agrees": False}, 400)
    own.call(OWN, body | {"covenant": 2}, 409)
    made = own.twice(OWN, body)
    mine, theirs = f"{OWN}{made['id']}/", f"access-requests/{made['id']}/"
    first.call(mine, expect=404)
    verdict = {"submission": made["submission"]["id"], "reason": "Say where."}
    first.twice(f"{theirs}comment/", {"text": "Between us."})
    assert first.twice(f"{theirs}return/", verdict)["status"] == "returned"
    own.twice(f"{mine}message/", {"text": "Will do."})
    again = own.call(OWN, body | {"nonce": "2", "safeguards": "A safe."})
    first.call(f"{theirs}vote/", verdict | {"approves": True}, 409)
    vote = {"submission": again["submission"]["id"], "approves": True, "reason": "Sound."}
    votes = first.twice(f"{theirs}vote/", vote)["votes"]
    assert votes == {"quorum": 2, "approvals": 1, "rejections": 0, "awaited": ["second", "third"]}
    assert len(first.call("access-requests/?status=submitted")["results"]) == 1
    told = json.dumps(own.call(mine))
    assert "Say where." in told
    assert not any(secret in told for secret in ("Between us", "Sound.", "governance"))
    assert second.twice(f"{theirs}vote/", vote)["status"] == "approved"
    assert own.get(f"{STUDY}releases/1/files/dataset.jsonl").getvalue().endswith(b"of release 1")
    third = own.call(OWN, body | {"nonce": "3"})
    assert own.twice(f"{OWN}{third['id']}/withdraw/", {})["status"] == "withdrawn"


def test_a_study_whose_rows_are_deleted_gives_none(study, staff, covenant, people):
    decisions.decline(release=propose_release(study, staff), reason="No.", by=None)
    closing.close(study=study, keep_until=timezone.localdate(), by=staff.lead)
    type(study).objects.update(keep_until=timezone.localdate() - timedelta(1))
    chores.do_all()
    site.work()
    researcher = Script(staff.researcher)
    assert researcher.call("")["closed_on"] == str(timezone.localdate())
    weights = researcher.get(f"{STUDY}weighting-runs/1/files/weights.csv")
    assert weights.getvalue().count(b"\n") == 1
    researcher.call("releases/", {"nonce": "1", "run": 1, **CARD}, 409)


def test_twins_that_come_at_once_make_one_thing(transactional_db, study, staff, monkeypatch):
    """Without the receipt, each would make an item: the page's own check is put out of play."""
    made, scripts = count(), [Script(staff.editor) for _ in range(4)]
    monkeypatch.setattr(NewItemForm, "wording", lambda _: Wording(f"No. {next(made)}", (*SCALE,)))

    def send(script):
        with contextlib.closing(connection):
            return script.call("items/", {"nonce": "n", "kind": "value", "text": "T."})["id"]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(send, scripts)) == {study.items.get().pk}
