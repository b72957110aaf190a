"""What a study and its community are called, and its time zone."""

from django.db import transaction

from studies import audit
from studies.access import rule
from studies.models import Role, Study, User

RENAME = rule("rename the study", Role.LEAD)


@transaction.atomic
def rename(
    *, study: Study, name: str, community: str, persona: str, time_zone: str, by: User | None
) -> None:
    """Change the study's names and time zone. A release keeps the words that it was made with."""
    RENAME.require(by, study)
    study = Study.lock(study.pk)
    said = {"name": name, "community": community, "persona": persona, "time_zone": time_zone}
    if changed := {field: text for field, text in said.items() if text != getattr(study, field)}:
        Study.objects.filter(pk=study.pk).update(**changed)
        audit.record("study.renamed", study, study=study, by=by, **changed)
