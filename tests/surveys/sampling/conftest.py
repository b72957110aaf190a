import html
import random
import re
from io import BytesIO

import pytest

from surveys import keys
from surveys.assignment import next_block
from surveys.pace import simulated_time
from surveys.respondent import answers
from surveys.sampling import frame_subprocess
from tests.fixtures.study import write_rows

SURVEY = "/studies/harbour/survey/"
# 200 people: 140 in the town, 40 on the shore and 20 on the isle.
PEOPLE = [
    {"id": f"member-{n:03}", "email": f"person{n}@frame.example", "area": area}
    for n, area in enumerate(["Town"] * 140 + ["Shore"] * 40 + ["Isle"] * 20)
]


def upload(path):
    file = BytesIO(path.read_bytes())
    file.name = path.name
    return file


def fields_of(page):
    """The values that a browser would send from the page's inputs."""
    found = re.findall(r'<input type="(?!check|radio)\w+" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in found}


@pytest.fixture
def frame(tmp_path):
    return write_rows(tmp_path / "members.csv", PEOPLE)


@pytest.fixture
def in_process(monkeypatch):
    """Read frames with the same code, but without starting Python each time."""
    monkeypatch.setattr(frame_subprocess, "run", frame_subprocess.here)


class Drawer:
    """A researcher going through the pages."""

    def __init__(self, client, wave, frame):
        self.client, self.wave, self.frame = client, wave, frame

    def count(self, **changes):
        said = {"file": upload(self.frame), "id_columns": "id", "columns": "area", "total": 100}
        return self.client.post(f"{SURVEY}draws/", said | changes)

    def update(self, page, **changes):
        said = fields_of(page) | {"update": ""} | changes
        return self.client.post(f"{SURVEY}draws/allocation/", said)

    def draw(self, page, **changes):
        said = {"file": upload(self.frame), "wave": self.wave.pk, "suffix": "csv", "name": "Post"}
        return self.client.post(f"{SURVEY}draws/allocation/", fields_of(page) | said | changes)


@pytest.fixture
def drawer(client, study, staff, frame):
    client.force_login(staff.researcher)
    return Drawer(client, study.waves.get(), frame)


def add_people(link, people, *, seconds=9, skipped=0):
    """Have people with these demographics each finish a block, through the survey's own code."""
    rng, consent = random.Random(0), link.study.consents.get()
    for demographics in people:
        person = link.respondents.create(
            pk=keys.random_key(), study=link.study, consent=consent, demographics=demographics
        )
        block = next_block.hand_out(respondent=person, link=link, language="en", rng=rng)
        said = {place: answers.Said(place % 4 + 1) for place in range(1 + skipped, 11)}
        simulated_time.let_pass(10 * seconds, key=person.pk)
        answers.save(block_id=block, said=said, finish=True)
        person.answers.update(milliseconds=1000 * seconds)
        person.blocks.update(seconds=10 * seconds)
