from items import access
from studies import navigation

navigation.add_tab("Blind rating", "rate-next", section="Review", rule=access.REVIEW, order=33)
navigation.add_tab("Progress", "review-progress", section="Review", rule=access.OVERSEE, order=35)
navigation.add_tab("Agreement", "agreement", section="Review", rule=access.OVERSEE, order=36)
