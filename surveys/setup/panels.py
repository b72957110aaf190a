from items.access import READ
from studies import navigation
from surveys import access
from surveys.models import Consent, Level, Wave

navigation.add_tab(
    "Waves and links", "waves", section="Fieldwork", rule=access.SEE_SURVEY, order=41
)
navigation.add_tab("Welcome", "survey-welcome", section="Design", rule=access.DESIGN, order=52)
navigation.add_tab(
    "Consent and ethics", "consent", section="Design", rule=access.SEE_SURVEY, order=50
)
navigation.add_tab("Strata", "strata", section="Design", rule=access.SEE_SURVEY, order=51)
navigation.add_tab("Audit for DIF", "dif-audit", section="Design", rule=access.DESIGN, order=54)
navigation.add_tab("Settings", "survey-settings", section="Design", rule=access.DESIGN, order=55)

navigation.add_step(
    "Add strata, with the population’s shares",
    "strata",
    rule=access.SEE_SURVEY,
    order=20,
    done=lambda study: Level.objects.filter(stratum__study=study, target__gt=0).exists(),
)
navigation.add_step(
    "Write the consent text",
    "consent",
    rule=access.SEE_SURVEY,
    order=21,
    done=lambda study: Consent.published(study).exists(),
)
navigation.add_step(
    "Record the ethics board’s approval",
    "consent",
    rule=access.SEE_SURVEY,
    order=22,
    done=lambda study: study.ethics_approvals.exists(),
)
navigation.add_step(
    "Write items, and approve each twice",
    "bank",
    rule=READ,
    order=30,
    done=lambda study: study.tallies.exists(),
    who="Two editors",
)
navigation.add_step(
    "Open the survey",
    "waves",
    rule=access.SEE_SURVEY,
    order=40,
    done=lambda study: study.waves.exclude(state=Wave.State.READY).exists(),
)
