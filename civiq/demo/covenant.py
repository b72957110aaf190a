"""A second version of the preset's covenant, so that there is a history to compare."""

from dataclasses import replace

from governance.covenant import services
from governance.covenant.terms import Terms
from studies.models import Study, User


def add(study: Study, staff: dict[str, User]) -> None:
    first = Terms.of(study.covenants.latest())
    services.publish(
        study=study,
        terms=replace(first, agreement=first.agreement.replace("seven days", "three days")),
        changes="A leak must now be reported within three days. This change is simulated, "
        "and both versions are model-written.",
        by=staff["demo-governance"],
    )
