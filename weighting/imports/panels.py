from studies import frame
from weighting import access

frame.add_tab("Import answers", "answer-imports", section="Weighting", rule=access.IMPORT, order=63)
