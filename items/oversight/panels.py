from items import access
from studies import navigation

navigation.add_tab("Blind rating", "rate-next", section="Review", rule=access.REVIEW, order=13)
navigation.add_tab("Progress", "review-progress", section="Review", rule=access.OVERSEE, order=15)
navigation.add_tab("Agreement", "agreement", section="Review", rule=access.OVERSEE, order=15)
