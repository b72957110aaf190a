"""A study with enough answers to release, its covenant and its first release."""

import json
import shutil

import pytest
from django.conf import settings

from governance.releases import decisions, ledger
from governance.releases.proposals import Proposal
from governance.releases.tasks import propose
from studies.jobs import worker
from tests.fixtures.instruments import add_people
from weighting.runs.tasks import weigh_study


def finish(job):
    worker.run(job)
    job.refresh_from_db()
    assert job.status == "done", job.message


def propose_release(study, staff, choices=None, **more):
    """Weigh the answers afresh, and propose that run."""
    finish(weigh_study.start(study=study, by=staff.researcher, **vars(choices) if choices else {}))
    return propose_last_run(study, staff, **more)


def propose_last_run(study, staff, **more):
    fields = {
        "run_id": study.weighting_runs.latest("number").pk,
        "authors": "The harbour board",
        "limits": "Few people out at sea took part.",
        "constraints": "Do not use this to set quotas.",
        "sample_percent": 0 if study.releases.filter(status="published").exists() else 25,
        # These studies are too small to have any measured subgroup otherwise.
        "small_measured_cells": True,
        "site": "http://testserver",
    }
    finish(propose(study=study, proposal=Proposal(**fields | more), by=staff.researcher))
    return study.releases.latest("pk")


def lines(release, name="dataset.jsonl"):
    return list(map(json.loads, (release.folder / name).read_text().splitlines()))


def publish_release(study, staff, **more):
    release = propose_release(study, staff, **more)
    decisions.publish(release=release, by=staff.governance)
    return release


@pytest.fixture(autouse=True)
def empty_ledger():
    """The ledger outlives a database on purpose, and every test's study has the same name."""
    shutil.rmtree(settings.CIVIQ_HOME / ledger.FOLDER, ignore_errors=True)


@pytest.fixture
def covenant(study, replayed):
    return replayed(_add_covenant, study)


def _add_covenant(study):
    return study.covenants.create(
        version=1,
        text="These data belong to the people of Harbour Town.",
        forbidden_uses=["Surveillance", "Credit scoring"],
        agreement="I will not try to identify anyone.",
    )


@pytest.fixture
def people(link, replayed):
    # Jobs of different tests have the same ids, and so the same folders.
    for name in ("weighting", "releases"):
        shutil.rmtree(settings.CIVIQ_HOME / name, ignore_errors=True)
    return replayed(lambda link, _: add_people(link, 120), link, link.study)


@pytest.fixture
def release(study, staff, covenant, people, replayed):
    return replayed(publish_release, study, staff, folders=("weighting", "releases", ledger.FOLDER))
