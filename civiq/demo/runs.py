"""Two weighting runs, so that there is something to compare."""

from dataclasses import replace

from studies.models import Study, User
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study


def add(study: Study, staff: dict[str, User]) -> None:
    usual = Choices.usual(study)
    trial = replace(usual, label="With flagged people", with_flagged=True, subgroups=[])
    for choices in (trial, usual):
        weigh_study.start(study=study, by=staff["demo-researcher"], **vars(choices))
