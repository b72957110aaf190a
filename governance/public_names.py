"""List the study's own texts that its public pages show, for staff to translate."""

from governance.releases import visibility
from governance.sample import reading
from studies.models import Study
from surveys.models import Level

CARD_TEXTS = ("name", "community", "notes", "limits", "constraints")


def names(study: Study) -> dict[str, list[str]]:
    """Return the texts by heading, without those that the survey's own parts list.

    A published release keeps the names that it was built with, so those are listed too.
    """
    about = [study.community]
    topics = list(study.topics.order_by("name").values_list("name", flat=True))
    groups = [
        *study.strata.values_list("name", flat=True),
        *study.named_groups.values_list("name", flat=True),
    ]
    uses = []
    for release in visibility.published(study):
        sample = reading.index(release)
        about += [release.card.get(name, "") for name in CARD_TEXTS]
        topics += [entry.topic for entry in sample.entries.values()]
        groups += [name for group in sample.groups for name in group]
        uses += release.card["covenant"]["forbidden_uses"]
    elsewhere = {
        study.name,
        *Level.objects.filter(stratum__study=study).values_list("label", flat=True),
    }
    found = {
        "About the study": about,
        "Topics": topics,
        "Groups": groups,
        "Waves": list(study.waves.values_list("name", flat=True)),
        "Forbidden uses, as “About the data” lists them": uses,
    }
    return {heading: [e for e in texts if e not in elsewhere] for heading, texts in found.items()}
