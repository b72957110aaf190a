"""Build the demo study through the same functions that staff use."""

from django.db import transaction

from civiq import presets
from civiq.demo import (
    access,
    accounts,
    analysis,
    bank,
    coins,
    covenant,
    crossgroup,
    dashboard,
    drafting,
    exports,
    fielding,
    instruments,
    language,
    leaderboard,
    outside,
    oversight,
    releases,
    review,
    runs,
    sample,
    sampling,
    similar,
    sources,
    topics,
    translations,
)
from civiq.presets.apply import create_study
from studies.jobs import worker
from studies.models import Job, Study

SLUG = "demo"
WORKSHOP = (bank, topics, sources, drafting, review, translations, oversight, crossgroup, similar)
FIELD = (instruments, fielding, language, sampling, sample, dashboard, coins, runs)
# Each of these reads what the jobs of those before it have made.
RESULTS = (analysis, exports, outside, covenant, releases, access, leaderboard)


def is_missing() -> bool:
    return not Study.objects.filter(slug=SLUG).exists()


def build() -> Study:
    with transaction.atomic():
        study = create_study(slug=SLUG, preset=presets.load("black-us-adults"), is_demo=True)
        staff = accounts.hire(study)
        for part in (*WORKSHOP, *FIELD):
            part.add(study, staff)
    _run_jobs(study)
    for part in RESULTS:
        part.add(study, staff)
        _run_jobs(study)
    return study


def _run_jobs(study: Study) -> None:
    while job := study.jobs.filter(status=Job.Status.QUEUED).first():
        worker.run(job)
