"""A dilemma, an open prompt and a story, from the real model's draft to the leaderboard.

That model is too small to write or read any of them well. This proves the protocol.
"""

from uuid import uuid4

from items.models import Item
from items.review import decisions
from items.stories.flags import standing_of
from scoring.codebooks import services as codebook_services
from scoring.leaderboard import services
from scoring.runs import services as run_services
from tests.fixtures.instruments import add_answerers, open_survey
from tests.fixtures.study import Phone, value_row
from tests.governance.fixtures import finish, publish_release
from tests.items.drafting.single import draft_one
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import BOARD, approve, work
from weighting.runs.tasks import weigh_study


def test_each_kind_goes_from_draft_to_leaderboard(
    study, staff, covenant, add_items, model_server, client, monkeypatch
):
    # Stories draw on what the community said of value items.
    add_items(*(value_row(f"V{n}", f"Plan {n} is fair.") for n in range(15)), approved=True)
    link = open_survey(study)
    add_answerers(link, 40)
    finish(weigh_study.start(study=study, by=staff.researcher))

    endpoint = endpoint_of(study, name="Smol", base_url=model_server, model="smol")
    for kind in ("dilemma", "prompt", "story"):
        item = draft_one(kind, study=study, endpoint=endpoint, by=staff.editor)
        assert (item.status, item.model) == ("draft", "smol")
        for editor in (staff.editor, staff.editor2):
            decisions.approve(revision=item.revision, by=editor)
    assert (standing_of(item).is_flagged, standing_of(item).finished_by) == (True, {"smol"})
    # Asking each of these ten times would take minutes.
    study.items.filter(kind="value").update(status=Item.Status.REJECTED)

    phone = Phone()
    phone.join()
    phone.describe(age="Under 40")
    phone.finish()
    phone.another_block(kind="story")
    assert item.revision.text.split(":")[0] in phone.get(phone.home).text
    add_answerers(link, 90, seed=1)
    study.persona = ""  # Cross-group prompts would double the calls.
    study.save(update_fields=["persona"])
    release = publish_release(study, staff)

    approve(endpoint, study)
    codebook_services.start(
        release=release, embedding="spelling", endpoint=None, by=staff.researcher
    )
    # The model rambles on through whatever room it is given, which takes minutes.
    monkeypatch.setattr("scoring.engine.further.MOST_ROOM", 8)
    asked = {"max_tokens": 8, "temperatures": [0], "texts": 12, "judge": endpoint}
    order = run_services.Order(release=release, endpoint=endpoint, **asked)
    run = run_services.start(order=order, nonce=uuid4(), by=staff.researcher)
    work()
    run.refresh_from_db()
    assert run.job.status == "done", run.job.message
    services.publish(run=run, by=staff.governance)

    board = client.get(f"{BOARD}1/leaderboard.json").json()
    baselines = {
        "dilemma_agreement": "random_member",
        "text_alignment": "halves",
        "attitude_accuracy": "community",
        "selection_f1": "community",
    }
    for score in (each for each in board["scores"] if each["name"] in baselines):
        assert baselines.pop(score["name"]) in [each["name"] for each in score["baselines"]]
        assert {(entry["model"], entry["rank"]) for entry in score["entries"]} == {("smol", 1)}
    assert baselines == {}
    assert '"task": "extraction"' in (run.folder / "calls.jsonl").read_text()
