"""The ledger of releases, which outlives the database."""

import json
import shutil

import pytest
from django.conf import settings
from django.db import connection

from governance.releases import decisions, ledger
from governance.releases.models import Release
from studies import closing
from studies.errors import Refused
from studies.models import Study
from surveys.models import Tombstone
from surveys.respondent.withdrawal import withdraw
from tests.governance.fixtures import add_people, lines, propose_release, publish_release

# Takes one imported person out of the demo, and proposes a release that is weighed like its first.
RELEASE_AGAIN = """
from studies.models import Study, User
from governance.releases.proposals import Proposal
from governance.releases.tasks import propose
from studies.jobs import worker
from weighting.runs.tasks import weigh_study
study = Study.objects.get()
by, first = User.objects.get(username="demo-researcher"), study.releases.get()
study.answer_imports.get().link.respondents.first().delete()
worker.run(weigh_study.start(study=study, by=by, **first.run.choices))
run = study.weighting_runs.latest("pk")
said = Proposal(run_id=run.pk, authors="A", limits="L", constraints="C")
worker.run(propose(study=study, proposal=said, by=by))
print(first.folder, study.releases.get(version=2).folder, sep="\\n")
"""


def lose(release):
    """Leave the site as a backup from before the release's run would."""
    shutil.rmtree(release.folder), shutil.rmtree(release.run.folder)
    Release.objects.filter(pk=release.pk).delete()
    release.run.delete()


def test_a_release_that_the_database_lost_still_counts(release, study, staff, link):
    published = lines(release)
    lose(release)
    add_people(link, 1)
    second = publish_release(study, staff, sample_percent=0)
    assert (second.version, second.sample, lines(second)) == (2, release.sample, published)


def test_a_restored_proposal_cannot_take_the_number_of_a_published_release(
    study, staff, covenant, people, link
):
    waiting = propose_release(study, staff)
    Release.objects.update(status="declined")
    add_people(link, 1)
    lose(publish_release(study, staff))
    Release.objects.update(status="proposed")
    with pytest.raises(Refused, match="public already has a release"):
        decisions.publish(release=waiting, by=staff.governance)


def test_a_withdrawn_release_that_a_restore_made_public_is_withdrawn_again(release, staff):
    decisions.withdraw(release=release, reason="A key was wrong.", by=staff.governance)
    Release.objects.update(status="published", reason="", withdrawn_at=None)
    ledger.catch_up()
    assert Release.objects.values_list("status", "reason").get() == (
        "withdrawn",
        "A key was wrong.",
    )


def test_the_ledger_keeps_no_hidden_cell_and_nobody_who_has_gone(
    study, staff, covenant, people, link
):
    add_people(link, 3, age="")
    release = publish_release(study, staff)
    entry = ledger.entry_of(release)
    lose(release)
    items = [item for item in entry.record["items"].values() if item["item_id"]]
    sizes = {cell[3] for item in items for cell in item["cells"]}
    assert sizes == {123, 80}
    assert 'people": 3' not in (entry.folder / ledger.GROUPS).read_text()

    def has(person):
        return {f"{person.pk:016x}" in (entry.folder / name).read_text() for name in ledger.PEOPLE}

    withdraw(study=study, key=people[0].pk)
    # A withdrawal that was cut off before it reached any file.
    Tombstone.objects.create(pk=people[1].pk, study=study, finished_blocks=1)
    ledger.catch_up()
    assert list(map(has, people[:3])) == [{False}, {False}, {True}]
    closing.forgetting.send(Study, study=study, job=release.job)
    published = {ledger.RECORD, ledger.GROUPS, ledger.MODELLED}
    assert {path.name for path in entry.folder.iterdir()} == published


def test_merging_keeps_the_entries_of_both_folders(release, study, tmp_path):
    (other := tmp_path / ledger.FOLDER / "harbour" / "2-abc").mkdir(parents=True)
    ledger.merge(settings.CIVIQ_HOME, into=tmp_path)
    kept = other.with_name(ledger.entry_of(release).folder.name)
    assert (other.exists(), (kept / "people.csv").exists()) == (True, True)


@pytest.mark.django_db
def test_a_release_from_before_the_ledger_is_compared_too(upgraded_home, civiq, tmp_path):
    if connection.vendor != "sqlite":
        pytest.skip("The stored site is a SQLite folder.")
    shutil.copytree(upgraded_home("c562af1"), tmp_path / "home")
    done = civiq("django", "shell", "-v0", "-c", RELEASE_AGAIN)
    assert done.returncode == 0, done.stderr
    first, second = (tmp_path / folder for folder in done.stdout.splitlines())
    assert (second / "dataset.jsonl").read_bytes() == (first / "dataset.jsonl").read_bytes()
    collection = json.loads((second / "croissant.json").read_text())["rai:dataCollection"]
    assert "Dates not known: Simulated for the demo" in collection
