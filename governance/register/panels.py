from governance import access
from studies import navigation

navigation.add_tab("Misuse", "misuse-reports", rule=access.GOVERN, order=72, section="Governance")
