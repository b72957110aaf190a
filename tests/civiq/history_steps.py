"""The steps of a study's life that have no command, for `test_histories.py` to take in a site.

A person is their answers, as a string of one digit an item. That needs none of the site's ids.
"""

import tempfile
from pathlib import Path
from types import SimpleNamespace

from django.conf import settings

from items.bank.exchange import import_items
from items.review import decisions
from studies.accounts import staff
from studies.jobs import chores
from studies.models import Role, Study, User
from surveys.models import Answer
from surveys.respondent import withdrawal
from tests.fixtures.instruments import add_people, open_survey
from tests.fixtures.study import Phone, new_study, read_rows, value_row, write_rows
from tests.governance.fixtures import lines, publish_release
from weighting.imports.models import Import
from weighting.runs.choices import Choices

ITEMS = [f"V{number}" for number in range(6)]


def build():
    study = new_study("harbour")
    editors = [staff.add(study=study, username=n, roles=Role, by=None) for n in ("ada", "ben")]
    with tempfile.TemporaryDirectory() as folder:
        rows = [value_row(code, f"Statement {code} is right.") for code in ITEMS]
        import_items(study=study, path=write_rows(Path(folder, "items.csv"), rows), by=None)
    for item in study.items.all():
        for editor in editors:
            decisions.approve(revision=item.revision, by=editor)
    study.covenants.create(version=1, text="Ours.", forbidden_uses=["Harm"], agreement="I agree.")
    open_survey(study)


def answer(people):
    """Let the first person answer by phone, and write the others as rows."""
    link = Study.objects.get().waves.earliest("pk").links.get()
    (first, levels), *others = people.items()
    (phone := Phone(SERVER_NAME="localhost")).join()
    phone.describe(**levels)
    token = phone.token()
    asked = Answer.objects.filter(status="pending").values_list("position", "item__code")
    phone.finish(token, **{f"q{place}": first[ITEMS.index(code)] for place, code in asked})
    for person, levels in others:
        said = dict(zip(ITEMS, map(int, person), strict=True))
        add_people(link, 1, say=lambda item, _, said=said: _chosen(said[item.code]), **levels)


def _chosen(option):
    return {"value": option, "order": [1, 2, 3, 4, 5]}


def withdraw(key):
    withdrawal.withdraw(study=Study.objects.get(), key=key)


def release(targets):
    """Weigh to these targets for age, publish, and return the figures and everyone's weights."""
    study, ada = Study.objects.get(), User.objects.get(username="ada")
    rows = [["age", level, str(share)] for level, share in targets.items()]
    choices = Choices(targets=rows, subgroups=["age", "trade"], with_flagged=True)
    try:
        made = publish_release(
            study, SimpleNamespace(researcher=ada, governance=ada), choices=choices
        )
    except AssertionError:  # The job failed, which it may only do because every figure is hidden.
        if "so all are hidden" in study.jobs.latest("pk").message:
            return None
        raise
    weights = {
        int(row["respondent_id"].rpartition("-")[2], 16): float(row["weight"])
        for row in read_rows(made.run.folder / "weights.csv")
    }
    people = {person: weights[key] for person, key in present().items() if key in weights}
    return {"version": made.version, "items": lines(made), "weights": people}


def present():
    """Return each person in the database, with their key."""
    rows = Answer.objects.filter(status="answered").order_by("item__code")
    people = {}
    for key, option in rows.values_list("respondent", "value"):
        people[key] = people.get(key, "") + str(option)
    assert len(set(people.values())) == len(people), "Somebody is there twice."
    return {person: key for key, person in people.items()}


def state():
    imports = Import.standing(Study.objects.get()).values_list("name", flat=True)
    return {"people": present(), "imports": list(imports)}


def traces(keys):
    """Do the worker's upkeep, and return the files that still name one of these people."""
    chores.do_all()
    names = [f"{key:016x}".encode() for key in keys]
    files = (path for path in settings.CIVIQ_HOME.rglob("*") if path.is_file())
    return [str(path) for path in files if any(name in path.read_bytes() for name in names)]
