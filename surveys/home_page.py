"""What this package shows on a study's home page."""

from typing import Any

from items.access import READ
from studies.access import StaffRequest
from studies.home import registry
from surveys import access
from surveys.dashboard import views
from surveys.groups.models import NamedGroup, groups_of
from surveys.language import phrases, voice
from surveys.models import Consent, Level, Wave

registry.panel("surveys/dashboard/panel.html", rule=access.SEE_SURVEY, order=50)(views.overview)


registry.panel("surveys/dashboard/surge_panel.html", rule=access.SEE_SURVEY, order=1)(
    views.surge_news
)


@registry.panel("surveys/groups/panel.html", rule=access.APPROVE_GROUPS, order=71)
def groups_to_decide(request: StaffRequest) -> dict[str, Any]:
    standings = [group.standing for group in groups_of(request.study)]
    return {each.value: standings.count(each) for each in NamedGroup.Decision}


registry.add_step(
    "Translate the survey’s buttons and notices",
    "survey-languages",
    rule=access.TRANSLATE,
    order=23,
    done=lambda study: all(
        line.is_translated for line in phrases.lines(study, study.language)[phrases.Part.PAGES]
    ),
    applies=lambda study: not voice.built_in(study.language),
)


registry.add_step(
    "Add strata, with the population’s shares",
    "strata",
    rule=access.SEE_SURVEY,
    order=20,
    done=lambda study: Level.objects.filter(stratum__study=study, target__gt=0).exists(),
)


registry.add_step(
    "Write the consent text",
    "consent",
    rule=access.SEE_SURVEY,
    order=21,
    done=lambda study: Consent.published(study).exists(),
)


registry.add_step(
    "Record the ethics board’s approval",
    "consent",
    rule=access.SEE_SURVEY,
    order=22,
    done=lambda study: study.ethics_approvals.exists(),
)


registry.add_step(
    "Write items, and approve each twice",
    "bank",
    rule=READ,
    order=30,
    done=lambda study: study.tallies.exists(),
    who="Two editors",
)


registry.add_step(
    "Open the survey",
    "waves",
    rule=access.SEE_SURVEY,
    order=40,
    done=lambda study: study.waves.exclude(state=Wave.State.READY).exists(),
)
