"""The job that makes a run."""

import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job, Study
from surveys import keys
from weighting import access
from weighting.runs.choices import Choices
from weighting.runs.forgetting import forget
from weighting.runs.models import Run, folder_of

if TYPE_CHECKING:
    from weighting.weighing import Weighing


@jobs.kind("weighting.weigh", title="Weighing the answers", rule=access.WEIGH)
def weigh_study(job: Job) -> str:
    """Its arguments are the fields of `Choices`, or none for the usual ones."""
    # Every web process loads this module; only the worker needs the numerics.
    from surveys.export import WEIGHED, hand_over
    from weighting.outputs import write_outputs
    from weighting.runs import membership
    from weighting.runs.computing import input_hash, weigh_export

    if run := Run.objects.filter(job=job).first():
        return run.get_absolute_url()
    choices = Choices(**job.arguments) if job.arguments else Choices.usual(job.study)
    stages = count()

    def begin(stage: str) -> None:
        jobs.report(job, stage, done=next(stages), total=5)

    with TemporaryDirectory(dir=settings.CIVIQ_HOME, prefix="export-") as scratch:
        begin("Reading the answers")
        tables = Path(scratch) / "tables"
        responses = hand_over(
            study=job.study,
            folder=tables,
            by=job.started_by,
            with_pilot=choices.with_pilot,
            columns=WEIGHED,
        )
        if responses.empty:
            raise Refused(
                "Nobody has answered an item with options yet, so there is nothing to weigh."
            )
        begin("Weighting to the targets")
        weighing = weigh_export(tables, responses, choices)
        write_outputs(weighing, folder_of(job), begin)
        membership.save(weighing, folder_of(job))
        for name in ("targets.csv", "items.csv"):
            shutil.copy(tables / name, folder_of(job))
        # Someone may have withdrawn meanwhile. Only the very latest are left for the lock.
        forget(folder_of(job), forgotten := _withdrawn(job.study))
        run = _save(job, choices, weighing, input_hash(tables, responses), forgotten)
    return run.get_absolute_url()


def _withdrawn(study: Study) -> set[str]:
    return set(map(keys.exported_id, study.tombstones.values_list("pk", flat=True)))


@transaction.atomic
def _save(
    job: Job, choices: Choices, weighing: "Weighing", input_hash: str, forgotten: set[str]
) -> Run:
    study = Study.objects.select_for_update().get(pk=job.study_id)
    forget(folder_of(job), _withdrawn(study) - forgotten)
    assert weighing.responses
    run = study.weighting_runs.create(
        job=job,
        number=study.weighting_runs.count() + 1,
        choices=vars(choices),
        input_hash=input_hash,
        exclusions={
            "respondents": weighing.respondents.exclusions,
            "answers": weighing.responses.exclusions,
        },
        summary=weighing.summary(),
    )
    audit.record("answers.weighed", run, study=study, by=job.started_by, input=input_hash[:12])
    return run
