"""The public leaderboard."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from governance.releases import decisions
from scoring.engine.protocol import CONDITIONS
from scoring.leaderboard import ranks, services
from scoring.runs.models import Condition, Run, Score, Yardstick
from scoring.runs.services import set_thresholds
from studies.errors import Refused
from tests.fixtures import command_environment
from tests.governance.fixtures import publish_release
from tests.llms.faulty_server import chat
from tests.scoring.runs.site import BOARD, SCORING, items_in, signed_in, work


def test_a_rank_is_one_more_than_the_number_clearly_better():
    rng = np.random.default_rng(0)
    shared = rng.normal(0, 0.1, 2000)  # Every interval overlaps, and only pairing cancels this.
    scores = [
        Score(run=Run(model=name), value=mean, draws=(mean + shared + noise).tobytes())
        for name, mean in {"a": 0.5, "b": 0.48, "c": 0.46, "d": 0.35}.items()
        for noise in [rng.normal(0, 0.01, 2000)]
    ]
    found = [(e.rank, "".join(run.model for run in e.ties)) for e in ranks.rank(scores)]
    assert found == [(1, "b"), (1, "ac"), (2, "b"), (4, "")]
    assert dict(Condition.choices) == CONDITIONS


def test_baselines_stand_alone_and_go_with_their_release(client, study, staff, release):
    assert "being worked out" in client.get(BOARD).text
    work()
    page = client.get(f"{BOARD}?score=sva")
    items = map(json.loads, (release.folder / "dataset.jsonl").read_text().splitlines())
    best = np.mean([max(item["shares"]) for item in items if item["kind"] == "value"])
    assert f"the best possible SVA is {best:.3f}" in page.text
    assert "No model is ranked yet" in page.text
    assert "No model can meet" not in client.get(f"{BOARD}?score=cka").text
    assert "Best constant answer" in client.get(f"{BOARD}?score=unknown").text

    newer = publish_release(study, staff)
    assert client.get(BOARD).context["release"] == newer
    assert client.get(f"{BOARD}1/").context["release"] == release
    decisions.withdraw(release=newer, reason="A leak.", by=staff.governance)
    for rest in ("", "leaderboard.csv", "leaderboard.json", "runs/1/", "uploads/prompts.csv"):
        assert client.get(f"{BOARD}2/{rest}").status_code == 410
    assert client.get(BOARD).context["release"] == release


def forget_skill(release):
    """Leave the runs and baselines as they were stored before there was skill."""
    for run in release.scoring_runs.exclude(summary=None):
        del run.summary["skill"]
        run.save()
    yardstick = Yardstick.objects.get(release=release)
    for score in yardstick.scores:
        score["baselines"] = [b for b in score["baselines"] if b["name"] != "best_constant"]
    yardstick.save()


def test_published_runs_are_ranked_and_give_nothing_away(
    client, release, staff, endpoint, start, server, count_queries
):
    governance = signed_in(staff.governance)
    with pytest.raises(Refused, match="incomplete"):
        services.publish(run=start(call_budget=1), by=staff.governance)
    start()
    assert client.get(f"{BOARD}1/runs/2/").status_code == 404
    assert "No model is ranked yet" in client.get(BOARD).text
    governance.post(f"{SCORING}leaderboard/2/publish/")
    queries = count_queries(client.get, BOARD)
    choosing = count_queries(governance.get, f"{SCORING}leaderboard/")

    server.respond = lambda _, prompt: chat(
        "Herring" if "Answer as" in prompt else "I'm sorry, but I can't answer that."
    )
    start()
    Run.objects.filter(number=3).update(model="=<b>shy</b>")
    for _ in range(2):
        governance.post(f"{SCORING}leaderboard/3/publish/")
    assert release.study.audit_trail.filter(action="leaderboard.published").count() == 2
    assert count_queries(client.get, BOARD) == queries <= 16
    assert count_queries(governance.get, f"{SCORING}leaderboard/") == choosing

    plain, cross = (client.get(f"{BOARD}?score=cka&prompts={each}") for each in CONDITIONS)
    assert [(e.rank, e.score.refused) for e in plain.context["ranked"]] == [(1, 0), (2, 1)]
    assert [(e.rank, e.score.invalid) for e in cross.context["ranked"]] == [(1, 0), (1, 0.5)]
    assert "Tie" in cross.text
    assert "Tie" not in plain.text
    assert "<b>shy" not in plain.text

    table, data = (client.get(f"{BOARD}1/leaderboard.{kind}") for kind in ("csv", "json"))
    text = table.content.decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["score"] == "cka"]
    assert [(row["rank"], row["model"], row["tied_with"]) for row in rows[1:5]] == [
        ("2", "'=<b>shy</b>", ""),
        ("1", "m", "3"),
        ("1", "'=<b>shy</b>", "2"),
        ("", "Best possible", ""),
    ]
    assert [each["rank"] for each in data.json()["scores"][3]["entries"]] == [1, 2, 1, 1]
    agreeing = client.get(f"{BOARD}?score=sva")
    assert agreeing.context["ranked"][0].skill["value"] <= 0
    assert "No better than a constant" in agreeing.text
    skills = [each["skill"] for each in data.json()["scores"][0]["entries"]]
    assert skills[0] == agreeing.context["ranked"][0].skill["value"]

    forget_skill(release)
    older = client.get(BOARD).text
    assert "<h1>m comes closest to the community.</h1>" in older
    assert "m has not been compared with a constant answer" in older
    assert "Best constant" not in older
    set_thresholds(study=release.study, by_kind={"value": 0.9, "knowledge": 1}, by=None)
    work()
    assert "Best constant" in client.get(BOARD).text
    report = client.get(f"{BOARD}1/runs/3/").getvalue().decode()
    assert "0.9 missed" in report
    public = " ".join([report, plain.text, table.text, data.text])
    assert items_in(public) == set(release.sample)
    assert endpoint.base_url not in public

    governance.post(f"{SCORING}leaderboard/3/take-down/")
    assert client.get(f"{BOARD}1/runs/3/").status_code == 404
    assert "shy" not in client.get(BOARD).text


def test_the_leaderboards_modules_load_no_pandas(tmp_path):
    code = (
        "import django, sys; django.setup(); import scoring.urls, scoring.leaderboard.public_views;"
        "print(sorted({'pandas', 'numpy', 'openai'} & set(sys.modules)))"
    )
    found = subprocess.check_output([sys.executable, "-c", code], env=command_environment(tmp_path))
    assert found.strip() == b"[]"
