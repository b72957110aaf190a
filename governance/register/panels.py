from governance import access
from studies import frame

frame.add_tab("Misuse", "misuse-reports", rule=access.GOVERN, order=72, section="Governance")
