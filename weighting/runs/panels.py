from studies import navigation
from weighting import access

navigation.add_tab("Runs", "weighting", section="Weighting", rule=access.WEIGH, order=60)
