"""Make a run in a job, and clear up after one that was killed."""

import shutil
from dataclasses import replace
from itertools import count

from studies import jobs
from studies.errors import Refused
from studies.jobs.chores import chore
from studies.models import Job
from tabular.messages import on_page
from weighting import access, change_findings, model_verdicts, scratch
from weighting.cycle_collection import without_cycle_collection
from weighting.runs import group_differences, storage
from weighting.runs.choices import Choices
from weighting.runs.models import Run
from weighting.runs.wave_order import waves_in_order

chore(scratch.clear_scratch)
chore(storage.clear_unsaved_runs)
chore(storage.clear_rewrites)
chore(storage.forget_missed)


@jobs.kind(
    "weighting.weigh", title="Weighing the answers", rule=access.WEIGH, set_up="weighting-new"
)
@without_cycle_collection()
def weigh_study(job: Job) -> str:
    """Export and weigh a study, and keep the run.

    The job's arguments are the fields of `Choices`, or none for the usual ones.
    """
    # Every web process loads this module; only the worker needs the numerics.
    from surveys.export.services import hand_over
    from surveys.export.tables import WEIGHED
    from weighting.outputs import write_outputs
    from weighting.runs import design_file, membership, model_inputs
    from weighting.runs.absent_margins import without_absent_margins
    from weighting.runs.computation import input_hash, weigh_export

    if run := Run.objects.filter(job=job).first():
        return run.get_absolute_url()
    choices = Choices(**job.arguments) if job.arguments else Choices.usual(job.study)
    stages = count()
    total = 5 + choices.modelled + bool(choices.subgroups or choices.by_items or choices.groups)

    def begin(stage: str) -> None:
        jobs.report(job, stage, done=next(stages), total=total)

    with scratch.folder_for(job) as folder:
        begin("Reading the answers")
        tables, files, removals = folder / "tables", folder / "run", storage.removals(job.study)
        responses = hand_over(
            study=job.study,
            folder=tables,
            by=job.started_by,
            with_pilot=choices.with_pilot,
            columns=(*WEIGHED, "wave") if choices.by_wave else WEIGHED,
            with_waves=choices.by_wave,
        )
        if responses.empty:
            raise Refused(
                "Nobody has answered an item with options yet, so there is nothing to weigh."
            )
        strata = job.study.strata.prefetch_related("levels")
        levels = {each.name: [level.label for level in each.levels.all()] for each in strata}
        waves = waves_in_order(job.study) if choices.by_wave else []
        absent: list[str] = []
        if not job.arguments:
            choices, absent = without_absent_margins(choices, tables / "respondents.csv")
        weighing = weigh_export(tables, responses, choices, levels, waves, begin)
        weighing = replace(weighing, warnings=[*absent, *map(on_page, weighing.warnings)])
        choices = replace(choices, by_event=weighing.design.clusters is not None)
        write_outputs(weighing, files, begin)
        membership.save(weighing, files)
        design_file.save(weighing, files)
        model_inputs.save(weighing, files)
        group_differences.save(weighing, files)
        if weighing.waves:
            change_findings.save(change_findings.findings_of(weighing), files)
        if weighing.modelled:
            model_verdicts.save(weighing.verdicts, files)
        for name in ("targets.csv", "items.csv"):
            shutil.copy(tables / name, files)
        assert weighing.responses
        fields = {
            "choices": vars(choices),
            "input_hash": input_hash(tables, responses),
            "exclusions": {
                "respondents": weighing.respondents.exclusions,
                "answers": weighing.responses.exclusions,
            },
            "summary": weighing.summary(),
        }
        return storage.keep(job, storage.Draft(files, removals, fields)).get_absolute_url()
