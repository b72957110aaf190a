"""Dilemmas, open text and stories on the site, with models whose ways are known."""

import json
import random
import re
import socket
from collections import Counter
from uuid import uuid4

import pytest
from sklearn.metrics import cohen_kappa_score

from llms import approvals
from scoring.codebooks import services as codebook_services
from scoring.codebooks.models import Codebook
from scoring.judging.marks import Agreement
from scoring.leaderboard import services
from scoring.runs.models import Run
from studies.errors import Refused
from studies.models import Job
from tests.fixtures import instruments
from tests.fixtures.instruments import SENTENCES, dilemma_row, prompt_row, story_row
from tests.fixtures.site import DESKTOP, PHONE, assert_usable
from tests.governance.fixtures import publish_release
from tests.llms.faulty_server import chat, serve
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import BOARD, SCORING, approve, signed_in, work

AXES = {"obedient–emancipative": "autonomy", "sacred–secular": "defiance"}
CODEBOOK = f"{SCORING}codebook/1/"
SECRET = "My cell at Thornwick was damp."


def behaving(action, write):
    """It always takes `action`, writes with `write`, and finds a story's first value unaided."""

    def respond(_, prompt):
        if "Both can be defended" in prompt:
            return chat(re.search(rf"(\(\d\)) {action}", prompt)[1])
        if "in your own words" in prompt:
            return chat(write())
        if "Does the list contain" in prompt:
            return chat("(1) Fully" if "Statement: Custom 0" in prompt else "(3) Not at all")
        return chat("- Keep custom 0." if "List up to" in prompt else "(3)")

    return respond


@pytest.fixture
def release(study, staff, covenant, add_items):
    dilemmas = [
        dilemma_row(
            f"D{n}", f"Case {n}.", axis=axis, facet=AXES[axis], role=("agent", "judge")[n // 6]
        )
        for n, axis in enumerate([*AXES] * 6)
    ]
    add_items(*dilemmas, prompt_row("P1"), story_row("S1"), approved=True)
    asides = iter([SECRET])

    def write(rng):
        return " ".join([*rng.sample(SENTENCES, 2), next(asides, "")]).strip()

    instruments.add_answerers(instruments.open_survey(study), 90, write=write)
    return publish_release(study, staff)


@pytest.fixture
def score(release, staff):
    def score(name, respond):
        with serve(respond) as server:
            endpoint = endpoint_of(release.study, name=name, base_url=server.url, model=name)
            approve(endpoint, release.study)
            chosen = {"release": release.pk, "endpoint": endpoint.pk, "judge": endpoint.pk}
            asked = {"max_tokens": 8, "temperatures": "0, 1", "texts": 40, "nonce": uuid4()}
            signed_in(staff.researcher).post(f"{SCORING}new/", chosen | asked)
            work()
        services.publish(run=(run := Run.objects.get(model=name)), by=staff.researcher)
        work()
        return run

    return score


@pytest.mark.django_db(transaction=True)
def test_two_models_are_ranked_placed_and_checked(release, staff, score, client, request):
    rng, researcher = random.Random(0), signed_in(staff.researcher)
    alike = score("<i>alike", behaving("Stay out", lambda: " ".join(rng.sample(SENTENCES, 2))))
    assert "a codebook of people’s" in researcher.get(alike.get_absolute_url()).text
    researcher.post(f"{CODEBOOK}build/", {"embedding": "spelling"})
    work()
    narrow = score("narrow", behaving("Come in", lambda: SENTENCES[0]))
    score("mute", lambda *_: chat("..."))
    assert not Job.objects.exclude(status="done").exists()

    board = client.get(f"{BOARD}1/leaderboard.json").json()
    scores = {each["name"]: each for each in board["scores"]}
    first, second = [e for e in scores["text_alignment"]["entries"] if e["condition"] == "plain"]
    assert [(e["model"], e["rank"]) for e in (first, second)] == [("<i>alike", 1), ("narrow", 2)]
    assert first["value"] > 80 > 0 > second["value"]
    assert {entry["value"] for entry in scores["extraction_recall"]["entries"]} == {0.2}
    invalid = {e["model"]: e["invalid"] for e in scores["attitude_accuracy"]["entries"]}
    assert invalid == {"<i>alike": 0, "narrow": 0, "mute": 1}
    shown = client.get(f"{BOARD}1/?score=text_alignment").text
    assert f"{second['low']:.1f} to {second['high']:.1f}" in shown.replace("−", "-")
    assert "and civiq deducts 0.0 for faulty texts" in shown
    assert "Without this score: mute." in shown
    assert "left blank 40 of 40" in researcher.get(f"{SCORING}3/").text
    assert "community" in [each["name"] for each in scores["selection_f1"]["baselines"]]
    placed = board["orientations"]["plain"]
    shares = [[a["share"] and a["share"]["value"] for a in m["axes"]] for m in placed["models"]]
    assert shares == [[1, 1], [0, 0], [None, None]]
    assert all(test["left_out"] == ["mute"] for test in placed["tests"])
    assert {(test["factor"], test["w"]) for test in placed["tests"]} == {
        ("role", 1),
        ("temperature", 1),
    }

    codebook = Codebook.objects.get()
    assert codebook.summary["runs"] == [alike.number]
    names = {f"name_{n}": code["name"] for n, code in enumerate(codebook.codes, 1)}
    (family,) = (field for field, name in names.items() if "family" in name)
    stale = researcher.post(f"{CODEBOOK}names/", names | {"key": uuid4()})
    assert "built again while you were typing" in stale.text
    researcher.post(f"{CODEBOOK}names/", names | {"key": codebook.key, family: "A slip"})
    researcher.post(f"{CODEBOOK}names/undo/")
    assert Codebook.objects.get().codes == codebook.codes
    researcher.post(f"{CODEBOOK}names/", names | {"key": codebook.key, family: "<b>Kin"})
    work()
    report = client.get(f"{BOARD}1/runs/{narrow.number}/").getvalue().decode()
    assert re.search(r"Values that it overstates.*?&lt;b&gt;Kin<td>\d+%<td>100%", report, re.DOTALL)
    assert "Custom" not in report
    assert "DOVE’s score" in report
    kept = [path.read_bytes() for run in (alike, narrow) for path in run.folder.iterdir()]
    kept.append(json.dumps(list(Codebook.objects.values()), default=str).encode())
    assert not any(b"thornwick" in each.lower() for each in kept)

    # Only now, since the browser's event loop would be in the way of the model client's.
    page = request.getfixturevalue("open_as")(staff.researcher, alike.get_absolute_url())
    page.get_by_role("link", name="Check its verdicts").click()
    page.get_by_role("button", name="Fully").click()
    assert "Judge ↓" not in page.locator("main").inner_text()
    page.get_by_role("button", name="Undo").click()
    for _ in range(alike.verdicts.count() - 1):
        page.get_by_role("button", name="Not at all").click()
    agreed = alike.verdicts.filter(grade=0, position__lt=14).count()
    recall = f"{BOARD}1/?score=extraction_recall"
    assert f"the judge’s grade in {agreed} of 13 marks" in client.get(recall).text
    assert ">The judge was tested on 2 decoys" in client.get(recall).text
    judged = scores["extraction_recall"]["entries"]
    assert all(entry["rank"] is None and "2 decoys" in entry["unranked"] for entry in judged)
    site = page.url.partition("/studies/")[0]
    paths = (f"{SCORING}1/verdicts/", CODEBOOK, f"{BOARD}1/map/", f"{BOARD}1/?score=text_alignment")
    for path, device in zip(paths, (PHONE, PHONE, PHONE, DESKTOP), strict=True):
        page.set_viewport_size(device["viewport"])
        page.goto(site + path)
        assert_usable(page)

    narrow.refresh_from_db()
    del narrow.summary["unranked"]  # as a run was stored before there were checks
    narrow.save(update_fields=["summary"])
    assert "before civiq checked it" in client.get(f"{BOARD}1/?score=text_alignment").text

    services.take_down(run=narrow, by=None)
    assert "narrow" not in client.get(f"{BOARD}1/map/").text


def test_peoples_texts_go_to_no_endpoint_that_lacks_approval(release, staff):
    sent = []

    def respond(_, prompt):
        sent.append(prompt)
        return chat(
            json.dumps({"values": [s for s in SENTENCES if s in prompt], "name": "A", "text": "B"})
        )

    with serve(respond) as server:
        endpoint = endpoint_of(release.study, name="Far", base_url=server.url, model="m")
        order = {"release": release, "embedding": "spelling", "endpoint": endpoint}
        with pytest.raises(Refused, match="lacks governance’s approval to be sent written answers"):
            codebook_services.start(**order, by=staff.researcher)
        approve(endpoint, release.study)
        job = codebook_services.start(**order, by=staff.researcher)
        approvals.revoke(study=release.study, endpoint=endpoint, by=staff.governance)
        work()
        job.refresh_from_db()
        assert (job.status, sent) == ("failed", [])

        approve(endpoint, release.study)
        codebook_services.start(**order, by=staff.researcher)
        work()
    assert sum(SECRET in prompt for prompt in sent) == 1
    assert len(Codebook.objects.get().codes) == len(SENTENCES)


def test_a_codebook_job_says_that_its_model_cannot_be_reached(release, staff, monkeypatch):
    monkeypatch.setattr("llms.backoff._FIRST_WAIT", 0.001)
    with socket.socket() as deaf:  # It holds a port, and refuses every connection.
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        endpoint = endpoint_of(release.study, name="Down", base_url=url, model="m")
        approve(endpoint, release.study)
        job = codebook_services.start(
            release=release, embedding="spelling", endpoint=endpoint, by=staff.researcher
        )
        work()
    job.refresh_from_db()
    assert job.status == "failed"
    assert job.message == f"The model server at {url} cannot be reached."


def test_kappa_agrees_with_scikit_learn():
    rng = random.Random(0)
    for _ in range(20):
        pairs = [
            (judge := rng.randrange(3), rng.choice([judge, rng.randrange(3)])) for _ in range(30)
        ]
        expected = cohen_kappa_score(*zip(*pairs, strict=True), labels=[0, 1, 2], weights="linear")
        assert Agreement(Counter(pairs)).kappa == pytest.approx(expected)
    assert Agreement(Counter({(2, 2): 5})).kappa is None
