from studies import navigation
from surveys import access

navigation.add_tab(
    "Languages", "survey-languages", section="Design", rule=access.TRANSLATE, order=54
)
