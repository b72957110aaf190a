"""The researcher's button: `civiq export`, then `civiq weigh`, as a background job."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction

from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job
from weighting import access
from weighting.runs.models import Run, folder_of


@jobs.kind("weighting.weigh", title="Weighing the answers", rule=access.WEIGH)
def weigh_study(job: Job) -> str:
    # Every web process loads this module; only the worker needs the numerics.
    from surveys.export import export_study
    from weighting.margins import EmptyLevel
    from weighting.outputs import write_outputs
    from weighting.pipeline import Inputs, Options, weigh_files

    if run := Run.objects.filter(job=job).first():
        return run.get_absolute_url()
    with TemporaryDirectory(dir=settings.CIVIQ_HOME, prefix="export-") as scratch:
        jobs.report(job, "Reading the answers", done=0, total=3)
        tables = Path(scratch) / "tables"
        if not export_study(study=job.study, folder=tables, by=job.started_by).answers:
            raise Refused("Nobody has answered yet, so there is nothing to weigh.")
        jobs.report(job, "Raking to the targets", done=1, total=3)
        names = ("respondents", "targets", "responses", "items")
        try:
            weighing = weigh_files(Inputs(*(tables / f"{name}.csv" for name in names)), Options())
        except EmptyLevel as empty:
            raise Refused(
                f"The level {empty.cause}, but nobody in it has answered yet. Recruit from that"
                " group, then weigh again."
            ) from empty
    jobs.report(job, "Writing the report", done=2, total=3)
    write_outputs(weighing, folder_of(job))
    with transaction.atomic():
        run = Run.objects.create(study=job.study, job=job, summary=weighing.summary())
        audit.record("answers.weighed", run, study=job.study, by=job.started_by)
    return run.get_absolute_url()
