from items import access
from studies import navigation

navigation.add_tab("Item bank", "bank", section="Items", rule=access.READ, order=20)
navigation.add_tab("Import", "items-import", section="Items", rule=access.WRITE, order=23)
