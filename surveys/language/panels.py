from studies import navigation
from surveys import access

navigation.add_tab(
    "Survey languages",
    "survey-languages",
    section="Survey",
    rule=access.TRANSLATE,
    order=45,
    group="Design",
)
