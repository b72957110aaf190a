from coins import access
from studies import navigation

navigation.add_tab("Desk", "desk", rule=access.STAFF_DESK, order=56)
navigation.add_tab("Books", "books", section="Coins", rule=access.READ_BOOKS, order=57)
navigation.add_tab(
    "Rules and rewards", "coin-rules", section="Coins", rule=access.SET_RULES, order=58
)
