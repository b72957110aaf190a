"""What a study and its community are called, and its time zone."""

from django.db import transaction

from studies import audit
from studies.access import rule
from studies.errors import Refused
from studies.models import Role, Study, User

RENAME = rule("rename the study", Role.LEAD)
LONGEST_NAME = 200


def _as_read(name: str) -> str:
    return " ".join(name.casefold().split())


def is_name_taken(name: str, *, slug: str) -> bool:
    """Return whether a study other than `slug` has this name, in any case or spacing.

    The demo does not count, since each of its pages says that it is the demo.
    """
    others = Study.objects.filter(is_demo=False).exclude(slug=slug)
    return _as_read(name) in map(_as_read, others.values_list("name", flat=True))


def require_own_name(name: str, *, slug: str) -> None:
    if is_name_taken(name, slug=slug):
        raise Refused(
            f"Another study on this site is called “{name}”. Choose a name that tells them apart, "
            "such as one with the place or the year."
        )


def own_name(name: str, *, slug: str) -> str:
    """Return a preset's name for a new study, with the short name added if it is taken."""
    if not is_name_taken(name, slug=slug):
        return name
    ending = f" ({slug})"
    return name[: LONGEST_NAME - len(ending)] + ending


@transaction.atomic
def rename(
    *, study: Study, name: str, community: str, persona: str, time_zone: str, by: User | None
) -> None:
    """Change the study's names and time zone. A release keeps the words that it was made with."""
    RENAME.require(by, study)
    study = Study.lock(study.pk)
    if name != study.name:
        require_own_name(name, slug=study.slug)
    said = {"name": name, "community": community, "persona": persona, "time_zone": time_zone}
    if changed := {field: text for field, text in said.items() if text != getattr(study, field)}:
        Study.objects.filter(pk=study.pk).update(**changed)
        audit.record("study.renamed", study, study=study, by=by, **changed)
