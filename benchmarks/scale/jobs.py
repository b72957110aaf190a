"""The work that no page waits for. Each step says whether it met its goals."""

import random
import time
from contextlib import suppress
from itertools import pairwise
from unittest.mock import patch

from django.db import connection

from benchmarks.scale.building import USERNAME
from benchmarks.scale.measuring import Cost, heading, measure
from civiq.demo.releases import CONSTRAINTS, LIMITS
from governance.releases import decisions
from governance.releases.models import Release
from governance.releases.proposals import Proposal
from governance.releases.records import read_lines
from governance.releases.tasks import propose
from scoring.leaderboard import services
from scoring.runs import services as run_services
from scoring.runs.models import Run
from studies import closing, jobs
from studies.jobs import chores, worker
from studies.models import Job, Study, User
from surveys.dashboard.models import Snapshot
from surveys.quality.models import FlagSummary
from surveys.respondent.withdrawal import withdraw
from weighting.analysis.tasks import analyse_items
from weighting.exports.choices import Choice
from weighting.exports.tasks import start_export
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study

MOST_RATIO = 3
# Who chose what, and what the quality rules need to tell whose answers count.
RAW_READ = """
SELECT respondent_id, revision_id, status, value, block_id, position, "order", milliseconds
FROM surveys_answer
"""
CLOSING_SECONDS = 10


def upkeep(study: Study) -> bool:
    heading("Upkeep")
    Snapshot.objects.filter(study=study).delete()
    FlagSummary.objects.filter(study=study).delete()
    return measure(
        "The dashboard, flags and tallies", f"{chores.__name__}:do_all"
    ).lets_others_write


def dataset(study: Study) -> bool:
    raw, measured, modelled = weighing_costs(study)
    ratio = measured.cpu / raw.cpu
    print(f"The job takes {ratio:.1f} times the raw read; the goal is {MOST_RATIO}.")
    print(f"Modelled shares add {modelled.cpu - measured.cpu:.1f} s.")
    return ratio <= MOST_RATIO and measured.lets_others_write and modelled.lets_others_write


def weighing_costs(study: Study) -> list[Cost]:
    """Those of the raw read, the usual weighting job without modelled shares, and with them."""
    heading("From the database to a dataset")
    costs = [measure("The raw read", f"{__name__}:_read_raw")]
    for label, modelled in (("The weighting job", False), ("With modelled shares", True)):
        choices = vars(Choices.usual(study)) | {"modelled": modelled}
        costs.append(_job(label, weigh_study.start(study=study, by=_user(), **choices)))
        for stage, seconds in costs[-1].result:
            print(f"  {stage:42}{seconds:8.1f}")
    return costs


def results(study: Study) -> bool:
    heading("Other jobs")
    who = {"study": study, "by": _user()}
    costs = [
        _job("Item analysis", analyse_items.start(wave="main", **who)),
        _job("Export, as zipped CSV", start_export(choice=Choice("csv", "long"), **who)),
        _job("Release", propose_release(study)),
    ]
    release = study.releases.latest("pk")
    decisions.publish(release=release, by=None)
    scored = score_replies(release)
    costs.append(_job("Scoring a file of replies", scored.job))
    scored.refresh_from_db()
    services.publish(run=scored, by=None)
    return all(cost.lets_others_write for cost in costs)


def propose_release(study: Study) -> Job:
    run = study.weighting_runs.latest("number")
    proposal = Proposal(
        run_id=run.pk, authors="Nobody", limits=LIMITS, constraints=CONSTRAINTS, sample_percent=10
    )
    return propose(study=study, proposal=proposal, by=_user())


def score_replies(release: Release) -> Run:
    """Queue the scoring of a file with a random reply to each item."""
    scored = Run(
        study=release.study,
        release=release,
        source=Run.Source.UPLOAD,
        model="Simulated replies",
        made_by=_user(),
        file_name="replies.csv",
    )
    scored.folder.mkdir(parents=True)
    items, rng = read_lines(release.folder / "dataset.jsonl"), random.Random(0)
    replies = (f"{each['item_id']},{rng.randint(1, 2)}\n" for each in items if each["options"])
    scored.uploaded_file.write_text("item_id,reply\n" + "".join(replies))
    run_services.queue(scored, _user())
    return scored


def leaving(study: Study) -> bool:
    """This deletes respondents, so a kept study is a little smaller afterwards."""
    heading("Deleting")
    costs = [
        measure("A withdrawal", f"{__name__}:_withdraw", study.pk),
        measure(f"A closed study’s rows, for {CLOSING_SECONDS} s", f"{__name__}:_forget", study.pk),
    ]
    print(f"  {costs[1].result:,} respondents were deleted in that time.")
    return all(cost.lets_others_write for cost in costs)


def _user() -> User:
    return User.objects.get(username=USERNAME)


def _job(label: str, job: Job) -> Cost:
    cost = measure(label, f"{__name__}:_run", job.pk)
    job.refresh_from_db()
    if job.status != Job.Status.DONE:
        raise RuntimeError(f"{label} is {job.status}: {job.message}")
    return cost


def _run(job_id: int) -> list[tuple[str, float]]:
    """The CPU time of each stage that the job reports."""
    began: dict[str, float] = {}
    report = jobs.report

    def note(job: Job, message: str, **progress: int) -> None:
        began.setdefault(message, time.process_time())
        report(job, message, **progress)

    with patch.object(jobs, "report", note):
        worker.run(Job.objects.get(pk=job_id))
    marks = [*began.items(), ("", time.process_time())]
    return [(stage, end - start) for (stage, start), (_, end) in pairwise(marks)]


def _read_raw() -> None:
    """Straight from the driver, and each batch is thrown away: keeping the rows costs more."""
    connection.ensure_connection()
    cursor = connection.connection.execute(RAW_READ)
    while cursor.fetchmany(1000):
        pass


def _withdraw(study_id: int) -> None:
    study = Study.objects.get(pk=study_id)
    withdraw(study=study, key=study.respondents.filter(blocks__number=30).latest("pk").pk)


def _forget(study_id: int) -> int:
    from surveys.closing.receivers import delete_respondents

    study, ends = Study.objects.get(pk=study_id), time.monotonic() + CLOSING_SECONDS
    before, report = study.respondents.count(), jobs.report

    def stop_in_time(job: Job, message: str, **progress: int) -> None:
        if time.monotonic() > ends:
            raise TimeoutError
        report(job, message, **progress)

    stopping = patch.object(jobs, "report", stop_in_time)
    with stopping, suppress(TimeoutError), worker.as_command(closing.forget, study) as job:
        delete_respondents(study=study, job=job)
    return before - study.respondents.count()
