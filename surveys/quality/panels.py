from studies import navigation
from surveys import access

navigation.add_tab("Quality", "quality", section="Fieldwork", rule=access.SEE_SURVEY, order=42)
