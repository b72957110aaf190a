"""Model-written Spanish for a dozen of the demo's items: some approved by script, some waiting."""

from pathlib import Path

from items.translations import languages, services
from studies.models import Study, User
from tabular.reading import read_table

TRANSLATIONS = Path(__file__).with_name("translations.csv")


def add(study: Study, staff: dict[str, User]) -> None:
    languages.offer(study=study, code="es", is_offered=True, by=staff["demo-lead"])
    table = read_table(TRANSLATIONS, required=("item_id", "text"))
    editors = [staff["demo-editor"], staff["demo-editor-2"]]
    for number, (code, text, *options) in enumerate(table.frame.itertuples(index=False)):
        translation = services.write(
            revision=study.items.get(code=code).revision,
            language="es",
            words=services.Words.typed(text, filter(None, options)),
            seen=0,
            by=editors[number % 2],
        )
        # Every third is left waiting, so that each editor has some to approve.
        if number % 3 != 1:
            services.approve(translation=translation, by=editors[1 - number % 2])
