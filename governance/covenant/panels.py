from governance import access
from studies import navigation

navigation.add_tab("Covenant", "covenant", rule=access.OVERSEE, order=75, section="Governance")

navigation.add_step(
    "Publish a covenant: the terms for the data",
    "covenant",
    rule=access.OVERSEE,
    order=60,
    done=lambda study: study.covenants.exists(),
    who="Governance",
)
