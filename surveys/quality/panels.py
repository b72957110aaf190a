from studies import navigation
from surveys import access

navigation.add_tab(
    "Quality", "quality", section="Survey", rule=access.SEE_SURVEY, order=51, group="Fieldwork"
)
