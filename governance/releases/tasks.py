"""Run the job that turns a proposal into a release's files."""

import shutil
import uuid

from django.db import transaction

from governance import access, notices
from governance.findings import drafts, services
from governance.releases import ledger
from governance.releases.models import Release, folder_of
from governance.releases.proposals import Proposal, check
from studies import audit, jobs
from studies.errors import Refused
from studies.jobs.chores import chore
from studies.models import Job, Study, User

chore(ledger.catch_up)


def propose(*, study: Study, proposal: Proposal, by: User | None) -> Job:
    """Check a proposal, and start the job that builds it."""
    access.PROPOSE.require(by, study)
    check(study, proposal)
    return build_release.start(study=study, by=by, **vars(proposal))


@jobs.kind("governance.release", title="Preparing the release", rule=access.PROPOSE)
def build_release(job: Job) -> str:
    """Build a proposed release, tell the governance staff, and return its page's address."""
    from governance.releases.files import STAGES, build

    def begin(stage: str) -> None:
        jobs.report(job, stage, done=STAGES.index(stage), total=len(STAGES))

    if made := Release.objects.filter(job=job).first():
        return made.get_absolute_url()
    study, proposal = job.study, Proposal(**job.arguments)
    run = check(study, proposal)
    ledger.complete(study)
    earlier = ledger.entries(study)
    release = Release(
        study=study,
        version=earlier[-1].version + 1 if earlier else 1,
        run=run,
        covenant=study.covenants.latest(),
        job=job,
        proposed_by=job.started_by,
        canary=_canary(study, earlier),
    )
    folder = folder_of(job)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        build(release, proposal, earlier, folder, begin)
        findings, is_default = drafts.first(release)
        with transaction.atomic():
            Study.lock(study.pk)
            check(study, proposal)
            if ledger.entries(study) != earlier:
                raise Refused("Another release was published meanwhile. Propose this one again.")
            release.save()
            audit.record(
                "release.proposed", release, study=study, by=job.started_by, run=release.run.number
            )
            services.begin(release=release, chosen=findings, is_default=is_default)
            notices.tell(
                notices.governors(study), "releases/proposed", study=study, release=release
            )
    except Exception:
        shutil.rmtree(folder)
        raise
    return release.get_absolute_url()


def _canary(study: Study, earlier: list[ledger.Entry]) -> uuid.UUID:
    """Return the study's canary, which is the same in all its releases.

    It also keys the sample's draw, so proposing again draws the same items.
    """
    if earlier:
        return uuid.UUID(earlier[0].record["canary"])
    first = study.releases.order_by("pk").first()
    return first.canary if first else uuid.uuid4()
