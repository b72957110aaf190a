"""Two stored exports, one with the weights of the first run."""

from studies.models import Study, User
from weighting.exports.choices import Choice
from weighting.exports.tasks import start_export


def add(study: Study, staff: dict[str, User]) -> None:
    run = study.weighting_runs.earliest("number")
    for choice in (Choice("csv", "long"), Choice("sav", "wide", run=run.number)):
        start_export(study=study, choice=choice, by=staff["demo-researcher"])
