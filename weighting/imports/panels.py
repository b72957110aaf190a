from studies import navigation
from weighting import access

navigation.add_tab(
    "Import answers", "answer-imports", section="Weighting", rule=access.IMPORT, order=63
)
