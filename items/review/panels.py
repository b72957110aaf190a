from items import access
from studies import navigation

navigation.add_tab("Queue", "review", section="Review", rule=access.REVIEW, order=30)
navigation.add_tab("Disputes", "disputes", section="Review", rule=access.OVERSEE, order=31)
