"""A grant holder takes the prompts away, and brings replies back."""

import csv
import io
import zipfile
from dataclasses import replace
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from governance.applications import submissions, votes
from governance.applications.signatures import Assent
from governance.covenant.models import Policy
from governance.grants import services as grant_services
from scoring.runs.models import Run
from scoring.uploads import services
from studies.models import User
from tests.scoring.runs.site import BOARD, CALLS, SCORING, items_in, signed_in, work

UPLOADS = f"{BOARD}1/uploads/"
STATEMENT = ("title", "affiliation", "summary", "intended_use", "safeguards", "community_benefit")


@pytest.fixture
def holder(release, covenant, staff):
    Policy.objects.update_or_create(study=release.study, defaults={"quorum": 1})
    user = User.objects.create_user("holder", "holder@example.invalid")
    application = submissions.submit(
        statement=submissions.Statement(dict.fromkeys(STATEMENT, "An audit."), [release]),
        assent=Assent(covenant, covenant.forbidden_uses, "A. Holder"),
        nonce=uuid4(),
        by=user,
    )
    submission = application.submissions.get()
    votes.vote(submission=submission, approves=True, reason="Fine.", by=staff.governance)
    return user


def send(client, text, **more):
    file = SimpleUploadedFile("replies.csv", text.encode())
    return client.post(UPLOADS, {"model": "Closed 1", "file": file, "nonce": uuid4()} | more)


def test_a_holder_is_scored_and_listed_apart_while_the_grant_stands(
    client, release, staff, holder, count_queries
):
    own, stranger = signed_in(holder), signed_in(User.objects.create_user("stranger"))
    assert "you need a grant" in client.get(UPLOADS).text
    assert client.get(f"{UPLOADS}prompts.csv").url.startswith("/sign-in/")
    assert stranger.get(f"{UPLOADS}inspect-task.zip").status_code == 403
    task = zipfile.ZipFile(io.BytesIO(own.get(f"{UPLOADS}inspect-task.zip").getvalue()))
    packed = b"".join(map(task.read, task.namelist())).decode()
    assert len(items_in(packed)) == 12
    assert str(release.canary) in packed
    prompts = own.get(f"{UPLOADS}prompts.csv").getvalue().decode("utf-8-sig")
    ids = [row["prompt_id"] for row in csv.DictReader(io.StringIO(prompts))]
    assert len(ids) == CALLS

    replies = "Prompt ID;Reply\n" + "".join(f"{i};Herring\n" for i in ids if i != "K0/plain/1")
    assert "No grant of yours" in send(stranger, replies).text
    nonce = uuid4()
    assert {send(own, replies, nonce=nonce).url for _ in range(2)} == {f"{UPLOADS}1/"}
    assert "waiting to be scored" in own.get(f"{UPLOADS}1/").text
    work()
    assert "1 reply is missing" in own.get(f"{UPLOADS}1/").text
    assert count_queries(own.get, f"{UPLOADS}1/") <= 9
    assert items_in(own.get(f"{UPLOADS}1/report/").getvalue().decode()) <= set(release.sample)
    assert stranger.get(f"{UPLOADS}1/").status_code == 404

    assert "Closed 1" not in client.get(BOARD).text
    signed_in(staff.researcher).post(f"{SCORING}leaderboard/1/publish/")
    page = client.get(f"{BOARD}?score=cka")
    [entry] = page.context["uploads"]
    assert (page.context["ranked"], entry.rank) == ([], None)
    assert entry.score.value == pytest.approx(29 / 30)
    assert "Closed 1" in page.text

    grant_services.revoke(grant=holder.grants.get(), reason="A leak.", by=staff.governance)
    assert own.get(f"{UPLOADS}prompts.csv").status_code == 403
    assert "was revoked" in send(own, replies).text
    assert Run.objects.count() == 1
    assert list(holder.downloads.order_by("pk").values_list("name", "refusal")) == [
        ("inspect-task.zip", ""),
        ("prompts.csv", ""),
        ("prompts.csv", "revoked"),
    ]


def test_a_bad_file_or_one_too_many_gets_a_clear_refusal(holder, monkeypatch, count_queries):
    own = signed_in(holder)
    faults = {
        "item_id,reply\nV1,a\nV1,b\n": "already has a reply in row 2",
        "prompt_id,reply\nV9/plain/1,a\n": "row 2: the dataset has no prompt",
        "prompt_id,reply\nV1/plain/1,\n": "Every reply in replies.csv is blank",
    }
    queries = set()
    for text, said in faults.items():
        address = send(own, text).url
        work()
        assert said in own.get(address).text
        queries.add(count_queries(own.get, UPLOADS))
    assert len(queries) == 1
    assert not any(run.summary or run.uploaded_file.exists() for run in Run.objects.all())

    good = "item_id,reply\nV1,Agree\n"
    assert "invisible character" in send(own, good, model="m\u202e").text
    assert [send(own, good).status_code for _ in range(2)] == [302, 302]
    assert "Wait until one is done" in send(own, good).text
    work()
    monkeypatch.setattr(services, "PACE", replace(services.PACE, burst=5))
    assert "Try again in an hour" in send(own, good).text
    monkeypatch.setattr(services, "MOST_BYTES", 10)
    assert "over the limit" in send(own, good).text
    assert Run.objects.count() == 5
