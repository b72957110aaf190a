from governance import access
from studies import navigation

navigation.add_tab("Covenant", "covenant", rule=access.OVERSEE, order=75, section="Governance")
