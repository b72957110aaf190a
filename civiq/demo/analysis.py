"""The item analysis of the demo's simulated sample."""

from studies.models import Study, User
from weighting.analysis.models import Analysis
from weighting.analysis.tasks import analyse_items


def add(study: Study, staff: dict[str, User]) -> None:
    analyse_items.start(study=study, by=staff["demo-researcher"], wave=Analysis.Wave.MAIN.value)
