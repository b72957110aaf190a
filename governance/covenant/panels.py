from governance import access
from studies import frame, steps

frame.add_tab("Covenant", "covenant", rule=access.OVERSEE, order=75, section="Governance")

steps.add(
    "Publish a covenant: the terms for the data",
    "covenant",
    rule=access.OVERSEE,
    order=60,
    done=lambda study: study.covenants.exists(),
    who="Governance",
)
