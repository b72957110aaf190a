from studies import frame
from surveys import access

frame.add_tab("Exports", "exports", section="Weighting", rule=access.EXPORT, order=62)
