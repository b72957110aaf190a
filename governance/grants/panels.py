from governance import access
from studies import frame

frame.add_tab("Grants", "grants", rule=access.OVERSEE, order=71, section="Governance")
