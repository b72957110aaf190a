"""Build the demo study through the same functions that staff use.

The items and the answers come first, in one transaction. A second process then takes the longest
chain of work, from weighting through the release to the scores, while this one does the rest.
"""

from collections.abc import Callable, Iterable

from django.db import transaction

from civiq import presets
from civiq.demo import (
    accounts,
    applicants,
    fieldwork,
    instruments,
    jobs,
    leaderboard,
    plan,
    releases,
    results,
    sample,
    second_process,
    workshop,
)
from civiq.presets.apply import create_study
from studies.models import Study, User

Step = Callable[[Study, dict[str, User]], None]

SLUG = "demo"
WORKSHOP = (
    workshop.add_bank,
    workshop.add_topics,
    workshop.add_sources,
    workshop.add_drafting_run,
    workshop.add_review_cases,
    workshop.offer_spanish,
    workshop.add_blind_sample,
    workshop.add_shifts,
    workshop.add_near_duplicates,
    instruments.add,
)
FIELD = (
    fieldwork.add_waves,
    fieldwork.add_spanish,
    fieldwork.add_drawn_sample,
    fieldwork.add_coins,
    plan.add,
    sample.add,
    results.queue_weighting_runs,
)
# The release reads all of these, and the weighting none.
BESIDE_THE_WEIGHTING = (
    results.weigh_trial,
    workshop.add_translations,
    instruments.add_translations,
    workshop.add_ratings,
)
RELEASE = (releases.add_covenant, releases.add_approvals, releases.add_release)
BESIDE_THE_RELEASE = (
    fieldwork.add_visitors,
    fieldwork.add_dashboard,
    workshop.run_jobs,
    results.add_analysis,
    results.add_exports,
)
BESIDE_THE_CODEBOOK = (results.add_import, applicants.add_applicants)
STAGES = (
    "Reviewing and translating the demo’s items",
    "Simulating its survey",
    "Weighting and releasing the answers",
    "Scoring a model",
)


def is_missing() -> bool:
    return not Study.objects.filter(slug=SLUG).exists()


def build(progress: Callable[[str, int, int], None] = lambda *_: None) -> Study:
    """Build the whole demo study. `progress` is told of each stage, with its number and theirs."""
    stages = enumerate(STAGES, start=1)

    def begin_next_stage() -> None:
        number, stage = next(stages)
        progress(stage, number, len(STAGES))

    with second_process.running() as second:
        with transaction.atomic():
            begin_next_stage()
            study = create_study(slug=SLUG, preset=presets.load("black-us-adults"), is_demo=True)
            staff = accounts.hire(study)
            _take(WORKSHOP, study, staff)
            begin_next_stage()
            _take(FIELD, study, staff)

        begin_next_stage()
        second.start(results.weigh, study, staff)
        _take(BESIDE_THE_WEIGHTING, study, staff)
        release = second.start(_take, RELEASE, study, staff)
        second.start(leaderboard.add_runs, study, staff)
        _take(BESIDE_THE_RELEASE, study, staff)
        second.wait_for(release)

        begin_next_stage()
        leaderboard.add_baselines(study, staff)  # The codebook adds to them, so they come first.
        codebook = second.start(leaderboard.add_codebook, study, staff)
        _take(BESIDE_THE_CODEBOOK, study, staff)
        second.wait_for(codebook)
    jobs.run_queued(study)
    return study


def _take(steps: Iterable[Step], study: Study, staff: dict[str, User]) -> None:
    for step in steps:
        step(study, staff)
