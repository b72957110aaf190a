"""A small study whose ids, labels and levels are as awkward as users can make them."""

from datetime import date

import pytest

from studies.jobs import worker
from surveys.models import Wave
from surveys.setup import waves
from tests.fixtures.study import knowledge_row, value_row
from weighting.runs.tasks import weigh_study

LONG = "Ja, natürlich, " * 12
FORMULA = "=1+1 is what the harbour needs."
LEVELS = {"age": ["NA", "007"], "in": ["None", "=SUM(A1)"], "weight": [LONG + "a", LONG + "b"]}
OPTIONS = {"option_1": "NA", "option_2": "007", "option_3": LONG + "a", "option_4": LONG + "b"}
ITEMS = [
    value_row("Q1", FORMULA),
    value_row("q1", "항구는 일요일에 열어야 한다. " * 20 + "끝"),
    value_row("문항 1", "Nets are too dear.", option_3="Don’t know"),
    value_row("with", "Boats are too loud."),
    knowledge_row("007", "Which is it?", **OPTIONS),
    knowledge_row("NA", rationale="Because. " * 300 + "So."),
]


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path / "home"
    settings.CIVIQ_HOME.mkdir()


@pytest.fixture
def link(study, staff, add_items):
    add_items(*ITEMS, approved=True)
    study.strata.filter(name="trade").update(name="in")
    heavy = study.strata.create(name="weight", question="How heavy?", position=9)
    for position in (1, 2):
        heavy.levels.create(label=str(position), position=position)
    for name, labels in LEVELS.items():
        for level, label in zip(study.strata.get(name=name).levels.all(), labels, strict=True):
            level.label, level.target = label, level.target or 0.5
            level.save()
    waves.record_approval(
        study=study, board="Harbour board", reference="1", approved_on=date(2020, 1, 1), by=None
    )
    waves.set_state(wave=study.waves.get(), state=Wave.State.OPEN, by=staff.lead)
    return study.waves.get().links.get()


@pytest.fixture
def answer(new_phone):
    """The person with this number takes the levels of its bits, and skips one question."""

    def one(number):
        bits = {name: labels[number >> at & 1] for at, (name, labels) in enumerate(LEVELS.items())}
        phone = new_phone(**bits)
        phone.finish(**{f"q{place}": 1 + (number + place) % 4 for place in range(1, 6)})
        return phone

    return one


@pytest.fixture
def run(study, staff, answer):
    for number in range(8):
        answer(number)
    job = weigh_study.start(study=study, by=staff.researcher)
    worker.run(job)
    job.refresh_from_db()
    assert job.status == "done", job.message
    return study.weighting_runs.get()
