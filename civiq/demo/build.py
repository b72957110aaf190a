"""Build the demo study through the same functions that staff use."""

from django.db import transaction

from civiq import presets
from civiq.demo import (
    accounts,
    applicants,
    fieldwork,
    instruments,
    leaderboard,
    plan,
    releases,
    results,
    sample,
    workshop,
)
from civiq.presets.apply import create_study
from studies.jobs import worker
from studies.models import Job, Study

SLUG = "demo"
WORKSHOP = (
    workshop.add_bank,
    workshop.add_topics,
    workshop.add_sources,
    workshop.add_drafting_run,
    workshop.add_review_cases,
    workshop.add_translations,
    workshop.add_ratings,
    workshop.add_shifts,
    workshop.add_near_duplicates,
)
FIELD = (
    instruments.add,
    fieldwork.add_waves,
    fieldwork.add_spanish,
    fieldwork.add_drawn_sample,
    fieldwork.add_coins,
    plan.add,
    sample.add,
    fieldwork.add_dashboard,
    results.add_weighting_runs,
)
# Each of these reads what the jobs of those before it have made.
RESULTS = (
    results.add_analysis,
    results.add_exports,
    results.add_import,
    releases.add_covenant,
    releases.add_approvals,
    releases.add_release,
    applicants.add_applicants,
    leaderboard.add_leaderboard,
)


def is_missing() -> bool:
    return not Study.objects.filter(slug=SLUG).exists()


def build() -> Study:
    """Build the whole demo study, running each stage's jobs before the next."""
    with transaction.atomic():
        study = create_study(slug=SLUG, preset=presets.load("black-us-adults"), is_demo=True)
        staff = accounts.hire(study)
        for add in (*WORKSHOP, *FIELD):
            add(study, staff)
    _run_jobs(study)
    for add in RESULTS:
        add(study, staff)
        _run_jobs(study)
    return study


def _run_jobs(study: Study) -> None:
    while job := study.jobs.filter(status=Job.Status.QUEUED).first():
        worker.run(job)
