from studies import navigation
from surveys import access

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
