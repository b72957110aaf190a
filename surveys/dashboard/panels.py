from studies import navigation
from surveys import access

navigation.add_tab("Dashboard", "survey", section="Survey", rule=access.SEE_SURVEY, order=40)
