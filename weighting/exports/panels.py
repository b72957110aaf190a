from studies import navigation
from surveys import access

navigation.add_tab("Exports", "exports", section="Weighting", rule=access.EXPORT, order=62)
