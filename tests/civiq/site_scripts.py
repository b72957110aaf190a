"""What tests do inside a real site, through `civiq django shell`."""

import tempfile
from datetime import date, timedelta
from pathlib import Path

from civiq.backups import replaced
from items.bank.exchange import import_items
from items.review import decisions
from studies import closing
from studies.accounts import staff
from studies.jobs import chores
from studies.models import Countdown, Role, Study
from surveys.models import Wave
from surveys.respondent import withdrawal
from surveys.setup import waves
from tests.fixtures.instruments import add_people
from tests.fixtures.study import Phone, new_study, value_row, write_rows
from tests.governance.fixtures import finish
from weighting.exports.choices import Choice
from weighting.exports.tasks import start_export
from weighting.runs.tasks import weigh_study


def build():
    """Make an open study with forty people, a weighting run and a stored export."""
    study = new_study("harbour")
    ada, ben = (staff.add(study=study, username=n, roles=Role, by=None) for n in ("ada", "ben"))
    with tempfile.TemporaryDirectory() as folder:
        rows = write_rows(Path(folder, "items.csv"), [value_row("V1")])
        import_items(study=study, path=rows, by=None)
    for editor in (ada, ben):
        decisions.approve(revision=study.items.get().revision, by=editor)
    waves.record_approval(
        study=study, board="Harbour board", reference="1", approved_on=date(2020, 1, 1), by=None
    )
    waves.set_state(wave=study.waves.get(), state=Wave.State.OPEN, by=None)
    add(40)
    finish(start_export(study=study, choice=Choice("csv", "long", False, None), by=ada))


def add(count):
    """Add people, and weigh everyone."""
    study = Study.objects.get()
    people = add_people(study.waves.get().links.get(), count)
    finish(weigh_study.start(study=study, by=None))
    return [person.pk for person in people]


def withdraw(key):
    withdrawal.withdraw(study=Study.objects.get(), key=key)


def coins_of(key):
    """Return how many finished blocks someone who withdrew is paid for, or None for others."""
    tombstone = withdrawal.tombstone_of(Study.objects.get(), key)
    return tombstone and tombstone.finished_blocks


def close(days):
    study = Study.objects.get()
    closing.close(study=study, keep_until=study.today() + timedelta(days=days), by=None)


def delete_everyone():
    study = Study.objects.get()
    Countdown.objects.update(counted_to=study.deadline)
    finish(closing.forget.start(study=study, by=None))


def do_chores():
    chores.do_all()
    return [folder.is_behind for folder in replaced.folders()]


def state():
    study = Study.objects.get()
    return {
        "people": sorted(study.respondents.values_list("pk", flat=True)),
        "tombstones": sorted(study.tombstones.values_list("pk", flat=True)),
        "closed": [str(day) for day in (study.closed_on, study.keep_until) if day],
        "is_open": study.waves.get().state == Wave.State.OPEN,
        "is_forgotten": study.is_forgotten,
    }


def join():
    """Take part by phone, and return the recovery code."""
    (phone := Phone(SERVER_NAME="localhost")).join()
    phone.describe(age="Under 40")
    phone.finish(q1=1)
    return phone.cookies[f"civiq_{Study.objects.get().pk}"].value.partition(".")[0]


def withdraw_by_code(code):
    """Do on another device what a person does, and return the last page."""
    phone = Phone(SERVER_NAME="localhost")
    page = phone.post(f"{phone.home}recover/", {"code": code}, follow=True)
    assert "Withdraw from the study" in page.text
    return phone.post(f"{phone.home}withdraw/", {"confirm": "on"}, follow=True).text
