from items import access
from studies import navigation

navigation.add_tab("Write", "item-write", section="Items", rule=access.WRITE, order=22)
