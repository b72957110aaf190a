from studies import navigation
from weighting import access

navigation.add_tab("Weighting", "weighting", section="Data", rule=access.WEIGH, order=60)
