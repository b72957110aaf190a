"""Build the demo study through the same functions that staff use.

The items and the answers come first, in one transaction. A second process then takes the longest
chain of work, from weighting through the release to the scores, while this one does the rest.
"""

from collections.abc import Callable

from django.db import transaction

from civiq import presets
from civiq.demo import accounts, jobs, second_process
from civiq.presets.apply import create_study
from studies.models import Study
from weighting.cycle_collection import without_cycle_collection

SLUG = "demo"
PRESET = "black-us-adults"
STAGES = 4


def is_missing() -> bool:
    return not Study.objects.filter(slug=SLUG).exists()


def build(progress: Callable[[str, int, int], None] = lambda *_: None) -> Study:
    """Build the whole demo study. `progress` is told each stage's name, its number and theirs."""
    with second_process.running() as second:
        progress("Reviewing the demo’s items", 1, STAGES)
        with without_cycle_collection():
            from civiq.demo import steps  # Both processes import their libraries at the same time.

            with transaction.atomic():
                study = create_study(slug=SLUG, preset=presets.load(PRESET), is_demo=True)
                staff = accounts.hire(study)
                steps.take(steps.WORKSHOP, study, staff)
                progress("Simulating its survey", 2, STAGES)
                steps.take(steps.FIELD, study, staff)

            progress("Weighting and releasing the answers", 3, STAGES)
            second.start(steps.take, steps.WEIGHTING, study, staff)
        steps.take(steps.BESIDE_THE_WEIGHTING, study, staff)
        release = second.start(steps.take, steps.RELEASE, study, staff)
        second.start(steps.take, steps.SCORING, study, staff)
        steps.take(steps.BESIDE_THE_RELEASE, study, staff)
        second.wait_for(release)

        progress("Scoring a model", 4, STAGES)
        steps.take(steps.BESIDE_THE_SCORING, study, staff)
        codebook = second.start(steps.take, steps.CODEBOOK, study, staff)
        steps.take(steps.BESIDE_THE_CODEBOOK, study, staff)
        second.wait_for(codebook)
    jobs.run_queued(study)
    return study
