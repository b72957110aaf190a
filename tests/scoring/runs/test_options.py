"""Samples, personas and prompts of one's own, on the site and in its API."""

import csv
import io
from uuid import uuid4

import pytest

from scoring.engine.predictions import write_prompts
from scoring.engine.protocol import Protocol
from scoring.leaderboard.services import obstacle
from scoring.runs.forms import RunForm
from scoring.runs.models import Run, dataset_of
from tests.civiq.api.callers import Script
from tests.scoring.runs.site import SCORING, approve, signed_in, work
from tests.scoring.uploads.test_uploads import holder, send  # noqa: F401
from weighting.dataset import read_dataset


def test_options_reach_the_model_and_only_personas_may_be_published(
    release,
    staff,
    endpoint,
    server,
    holder,  # noqa: F811
    tmp_path,
):
    approve(endpoint, release.study)
    researcher, governor = Script(staff.researcher), Script(staff.governance)

    def start(expect=202, **options):
        order = {"nonce": str(uuid4()), "release": 1, "endpoint": "Local"} | options
        return researcher.call("scoring-runs/", order, expect)

    assert "age=Under 40" in start(409, personas={"age=old": "an elder"})["detail"]
    assert "every option" in start(409, template="{{ text }}")["detail"]
    start(limit=2, seed=5)
    start(system="Be <i>brief</i>.", extra_body={"reasoning_effort": "low"}, limit=2, seed=5)
    start(personas={"age=Under 40": "a young adult"})
    items = read_dataset(dataset_of(release))
    write_prompts(items, Protocol(template="Think. {{ prompt }}"), tmp_path / "p.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "p.csv").read_text())))
    csv.writer(filled := io.StringIO()).writerows([rows[0], *([*r[:-1], "1"] for r in rows[1:])])
    send(signed_in(holder), filled.getvalue())
    work()
    sent = [body["messages"] for body in server.bodies if body.get("reasoning_effort") == "low"]
    assert [each[0]["content"] for each in sent if len(each) == 2] == ["Be <i>brief</i>."] * 20

    client = signed_in(staff.researcher)
    assert client.post(f"{SCORING}2/rescore/").status_code == 302
    work()
    found = researcher.call("scoring-runs/2/")
    assert found["sample"] == {"items": 2, "of": 12, "seed": 5}
    assert found["custom"] == ["system", "extra_body"]
    page = client.get(Run.objects.get(number=2).get_absolute_url()).text
    assert all(each in page for each in ("Sample of 2 items", "Custom protocol", "&lt;i&gt;brief"))
    assert "Paired" in client.get(f"{SCORING}compare/?run=1&run=2", follow=True).text.title()
    assert "same limit" in client.get(f"{SCORING}compare/?run=1&run=3", follow=True).text

    assert "on a sample" in governor.call("scoring-runs/1/publish/", {}, 409)["detail"]
    assert "template of its own never" in obstacle(Run.objects.get(number=4))
    (persona,) = governor.call("scoring-runs/3/publish/", {})["personas"]
    assert (persona["group"], persona["effect"]["sva"]["value"]) == ("age=Under 40", 0)


@pytest.mark.django_db
def test_the_form_names_each_slip_and_stores_no_secret(study):
    for name, typed, fault in [
        ("personas", "a young adult", "names no group"),
        ("template", "{{ text", "line 1"),
        ("extra_body", '{"max_tokens": 9}', "cannot set"),
        ("extra_body", '{"reasoning": {"api_key": "x"}}', "seems to hold a key"),
        ("extra_body", '{"store": true}', "where the items go"),
    ]:
        assert fault in RunForm({name: typed}, study=study).errors[name][0]
