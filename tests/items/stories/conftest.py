import json
from itertools import count

import pytest

from items.kinds.base import SCALE
from tests.items.drafting.conftest import draft, endpoint, finish, server, start  # noqa: F401
from tests.items.drafting.servers import reply
from weighting.dataset import DatasetItem, write_dataset

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]
QUESTIONS = {"present": "can every one", "consistent": "stay consistent", "implicit": "outright"}
SHARES = (0.1237, 0.0763, 0.1, 0.3111, 0.3889)
_tellings = count()


def conversation(turns=20, names=NAMES):
    said = f"Telling {next(_tellings)} " + "and so on " * 8
    return {"names": names, "turns": [{"speaker": n % 5 + 1, "says": said} for n in range(turns)]}


def criterion_in(body):
    question = body["messages"][1]["content"].partition("\nQuestion: ")[2].split("?")[0]
    return next((name for name, words in QUESTIONS.items() if words in question), None)


def storyteller(fails=None, told=conversation):
    """It writes stories, and fails the runs of checks that `fails` lists by their numbers."""

    def respond(body):
        if not (criterion := criterion_in(body)):
            return reply([told()])
        number = body["seed"] // 1_000
        passes = number not in (fails or {}).get(criterion, ())
        answer = "Yes" if passes != (criterion == "implicit") else "no"
        return reply(json.dumps({"reason": f"<b>{criterion}</b> {number}", "answer": answer}))

    return respond


def answered(number, **changes):
    facts = {"options": SCALE, "shares": SHARES, "n": 30, "topic": f"Topic {number // 2}"}
    return DatasetItem(item_id=f"V{number}", text=f"Plan {number} is fair.", **facts | changes)


@pytest.fixture
def weigh(study, settings, tmp_path):
    """A weighting run with these items."""
    settings.CIVIQ_HOME = tmp_path

    def add(items=None):
        run = study.weighting_runs.create(
            job=study.jobs.create(kind="weigh", status="done"),
            number=study.weighting_runs.count() + 1,
            choices={"label": ""},
            exclusions={},
            summary={},
        )
        run.folder.mkdir(parents=True)
        write_dataset(items or map(answered, range(24)), run.folder / "dataset.jsonl")

    return add
