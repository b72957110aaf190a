"""Run the item analysis as a background job."""

from studies import jobs
from studies.models import Job
from weighting import access, scratch
from weighting.analysis.models import Analysis


@jobs.kind("weighting.analyse", title="Analysing the items", rule=access.ANALYSE)
def analyse_items(job: Job) -> str:
    # Every web process loads this module; only the worker needs the numerics.
    from weighting.analysis.measures import measure
    from weighting.analysis.storage import store
    from weighting.analysis.wave_answers import gather

    if done := Analysis.objects.filter(job=job, is_ready=True).first():
        return done.get_absolute_url()
    jobs.report(job, "Reading and weighing the answers", done=0, total=3)
    is_pilot = job.arguments["wave"] == Analysis.Wave.PILOT
    with scratch.folder_for(job) as folder:
        gathered = gather(study=job.study, is_pilot=is_pilot, scratch=folder, by=job.started_by)
    jobs.report(job, "Measuring each item", done=1, total=3)
    measured = measure(gathered.sample, [revision.wording for revision in gathered.revisions])
    jobs.report(job, "Saving the results", done=2, total=3)
    return store(job=job, gathered=gathered, measured=measured).get_absolute_url()
