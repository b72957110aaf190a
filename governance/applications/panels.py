from governance import access
from studies import navigation

navigation.add_tab("Requests", "applications", rule=access.OVERSEE, order=70, section="Governance")
