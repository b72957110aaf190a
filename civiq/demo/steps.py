"""List the steps of the demo's build, in the groups in which its two processes take them."""

from collections.abc import Callable, Iterable

from civiq.demo import (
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
from studies.models import Study, User

Step = Callable[[Study, dict[str, User]], None]

# The items that are fielded come first, since all the longest work waits for their answers.
WORKSHOP = (
    workshop.add_bank,
    workshop.add_topics,
    workshop.add_review_cases,
    workshop.offer_spanish,
    instruments.add,
)
FIELD = (
    fieldwork.add_waves,
    fieldwork.add_spanish,
    fieldwork.add_coins,
    plan.add,
    sample.add,
    results.queue_weighting_runs,
)
WEIGHTING = (results.weigh,)
# The release reads what these add, and the weighting does not.
BESIDE_THE_WEIGHTING = (
    results.weigh_trial,
    workshop.add_sources,
    workshop.add_drafting_run,
    workshop.add_blind_sample,
    workshop.add_shifts,
    workshop.add_near_duplicates,
    workshop.add_translations,
    instruments.add_translations,
    workshop.add_ratings,
    fieldwork.add_drawn_sample,
)
RELEASE = (releases.add_covenant, releases.add_approvals, releases.add_release)
BESIDE_THE_RELEASE = (
    sample.count_answers,
    fieldwork.add_dashboard,
    workshop.run_jobs,
    results.add_analysis,
    fieldwork.add_visitors,
    results.add_long_export,
)
SCORING = (leaderboard.add_runs,)
# The codebook adds to the baselines, so they come before it.
BESIDE_THE_SCORING = (leaderboard.add_baselines,)
CODEBOOK = (leaderboard.add_codebook,)
BESIDE_THE_CODEBOOK = (results.add_wide_export, results.add_import, applicants.add_applicants)


def take(steps: Iterable[Step], study: Study, staff: dict[str, User]) -> None:
    for step in steps:
        step(study, staff)
