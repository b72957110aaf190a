"""Create a study from a preset."""

import re

from django.db import transaction

from civiq.presets import Preset
from governance.covenant import services
from governance.covenant.terms import Terms
from items.topics.pool import NewTopic, add_topics
from studies import audit, study_settings
from studies.access import require_administrator
from studies.accounts import staff
from studies.errors import Refused
from studies.models import Role, Study, User
from surveys.groups.services import Plan, add_group
from surveys.models import Consent, Link, Survey


@transaction.atomic
def found_study(
    *, slug: str, preset: Preset, lead: str, by: User | None, name: str = ""
) -> tuple[Study, User]:
    """Create a study with its first lead, and return both."""
    require_administrator(by)
    study = create_study(slug=slug, preset=preset, name=name, by=by)
    return study, staff.add(study=study, username=lead, roles=[Role.LEAD], by=by)


@transaction.atomic
def create_study(
    *, slug: str, preset: Preset, name: str = "", is_demo: bool = False, by: User | None = None
) -> Study:
    """Create a study with all that its preset holds, a main wave and a link.

    Without a `name` it takes the preset's, made distinct from those of the site's other studies.
    """
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,49}", slug):
        raise Refused(f"{slug!r} cannot name a study: use small letters, digits and dashes.")
    if slug == "demo" and not is_demo:
        raise Refused("The name demo is kept for the demo study; choose another.")
    if Study.objects.filter(slug=slug).exists() or Link.objects.filter(slug=slug).exists():
        raise Refused(f"The name {slug} is taken; choose another.")
    name = name or study_settings.own_name(preset.name, slug=slug)
    study_settings.require_own_name(name, slug=slug)
    study = Study.objects.create(
        slug=slug,
        name=name,
        is_demo=is_demo,
        **preset.model_dump(include={"community", "persona", "language", "time_zone"}),
    )
    Survey.objects.create(study=study, screener=preset.screener, **preset.welcome.model_dump())
    if preset.consent.strip():
        points = {Consent.ORIGINAL: preset.key_points} if preset.key_points else {}
        study.consents.create(version=1, text=preset.consent.strip(), key_points=points)
    for position, asked in enumerate(preset.strata):
        stratum = study.strata.create(
            position=position, **asked.model_dump(exclude={"levels", "targets"})
        )
        for place, label in enumerate(asked.levels):
            stratum.levels.create(label=label, position=place, target=asked.targets.get(label))
    study.waves.create(name="Main wave").links.create(slug=slug)
    audit.record("study.created", study, study=study, by=by)
    for group in preset.groups:
        add_group(study=study, plan=Plan(group.definition, group.source), by=None)
    if preset.topics:
        topics = [NewTopic(**topic.model_dump()) for topic in preset.topics]
        add_topics(study=study, topics=topics, by=None)
    if preset.covenant:
        services.publish(study=study, terms=Terms.typed(**preset.covenant.model_dump()), by=None)
    return study
