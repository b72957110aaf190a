from studies import navigation
from surveys import access

navigation.add_tab("Exports", "exports", section="Data", rule=access.EXPORT, order=63)
