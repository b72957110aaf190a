from governance import access
from studies import frame

frame.add_tab("Covenant", "covenant", rule=access.OVERSEE, order=75, section="Governance")
