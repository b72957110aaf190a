from coins import access
from studies import navigation

navigation.add_tab(
    "Desk", "desk", section="Survey", rule=access.STAFF_DESK, order=55, group="Fieldwork"
)
navigation.add_tab(
    "Coin books", "books", section="Survey", rule=access.READ_BOOKS, order=57, group="Fieldwork"
)
navigation.add_tab(
    "Coins and rewards",
    "coin-rules",
    section="Survey",
    rule=access.SET_RULES,
    order=56,
    group="Fieldwork",
)
