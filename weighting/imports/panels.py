from studies import navigation
from weighting import access

navigation.add_tab("Import answers", "answer-imports", section="Data", rule=access.IMPORT, order=62)
