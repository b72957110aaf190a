"""A study with enough answers to release, its covenant and its first release."""

import random
import shutil

import pytest
from django.conf import settings

from governance.releases import deciding
from governance.releases.proposing import Proposal
from governance.releases.tasks import propose
from studies import worker
from surveys import keys
from surveys.models import Answer, Block, Respondent
from weighting.runs.tasks import weigh_study


def add_people(link, count, *, seed=0, **demographics):
    """People who answered every item at random. Every third is under 40, unless that is given."""
    study, rng = link.study, random.Random(seed)
    items = list(study.items.exclude(approved_revision=None).select_related("current_revision"))
    consent = study.consents.latest()
    people = Respondent.objects.bulk_create(
        Respondent(
            pk=keys.random_key(),
            study=study,
            link=link,
            consent=consent,
            demographics={"age": "40 or over" if number % 3 else "Under 40"} | demographics,
        )
        for number in range(count)
    )
    blocks = Block.objects.bulk_create(
        Block(respondent=person, wave=link.wave, number=1, is_finished=True) for person in people
    )
    Answer.objects.bulk_create(
        Answer(
            respondent=block.respondent,
            block=block,
            position=position,
            item=item,
            revision_id=item.approved_revision_id,
            language="en",
            order=[1, 2, 3, 4, 5][: len(item.revision.options)],
            status="answered",
            value=rng.randint(1, 4),
        )
        for block in blocks
        for position, item in enumerate(items, 1)
    )
    return people


def finish(job):
    worker.run(job)
    job.refresh_from_db()
    assert job.status == "done", job.message


def propose_release(study, staff, **more):
    """Weigh the answers afresh, and propose that run."""
    finish(weigh_study.start(study=study, by=staff.researcher))
    fields = {
        "run_id": study.weighting_runs.latest("number").pk,
        "authors": "The harbour board",
        "limits": "Few people out at sea took part.",
        "constraints": "Do not use this to set quotas.",
        "sample_percent": 0 if study.releases.filter(status="published").exists() else 25,
        "site": "http://testserver",
    }
    finish(propose(study=study, proposal=Proposal(**fields | more), by=staff.researcher))
    return study.releases.latest("pk")


def publish_release(study, staff, **more):
    release = propose_release(study, staff, **more)
    deciding.publish(release=release, by=staff.governance)
    return release


@pytest.fixture
def covenant(study):
    return study.covenants.create(
        version=1,
        text="These data belong to the people of Harbour Town.",
        forbidden_uses=["Surveillance", "Credit scoring"],
        agreement="I will not try to identify anyone.",
    )


@pytest.fixture
def people(link):
    # Jobs of different tests have the same ids, and so the same folders.
    for name in ("weighting", "releases"):
        shutil.rmtree(settings.CIVIQ_HOME / name, ignore_errors=True)
    return add_people(link, 120)


@pytest.fixture
def release(study, staff, covenant, people):
    return publish_release(study, staff)
