from studies import navigation
from studies.models import Role
from surveys import access

navigation.add_tab(
    "Waves and links",
    "waves",
    section="Survey",
    rule=access.SEE_SURVEY,
    order=50,
    group="Fieldwork",
)
navigation.add_tab(
    "Welcome", "survey-welcome", section="Survey", rule=access.DESIGN, order=44, group="Design"
)
navigation.add_tab(
    "Consent and ethics",
    "consent",
    section="Survey",
    rule=access.SEE_SURVEY,
    order=43,
    group="Design",
)
navigation.add_tab(
    "Strata",
    "strata",
    section="Survey",
    rule=access.SEE_SURVEY,
    order=41,
    group="Design",
    hidden_from=[Role.FIELD],
)
navigation.add_tab(
    "Audit for DIF", "dif-audit", section="Survey", rule=access.DESIGN, order=48, group="Design"
)
navigation.add_tab(
    "Survey settings",
    "survey-settings",
    section="Survey",
    rule=access.DESIGN,
    order=49,
    group="Design",
)
navigation.add_tab(
    "Preview the survey",
    "preview-start",
    section="Survey",
    rule=access.PREVIEW,
    order=49,
    group="Design",
)
