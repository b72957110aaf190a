from governance import access
from studies import navigation

navigation.add_tab("Grants", "grants", rule=access.OVERSEE, order=71, section="Governance")
