"""Build the demo's model-written dilemmas, open prompts and stories, approved by script.

No model has checked the stories, so they have no verdicts, and their pages say so.
"""

import tomllib
from collections.abc import Iterator

from django.db import transaction

from civiq.demo import DATA
from civiq.demo.workshop import PROVENANCE
from items.kinds import story
from items.new_items import NewItem, add_items
from items.review import decisions
from items.table import read_items
from items.translations import services
from items.wording import Wording
from studies.models import Study, User
from tabular.reader import read_table

ITEMS = DATA / "instruments.csv"
SPANISH = DATA / "instruments_es.csv"
STORIES = DATA / "instruments_stories.toml"
LEFT_IN_REVIEW = ("D017", "D018")


def add(study: Study, staff: dict[str, User]) -> None:
    """Add the dilemmas, prompts and stories, and approve all but two."""
    first, second = staff["demo-editor"], staff["demo-editor-2"]
    new = [
        NewItem(row.kind, Wording.of(row), row.item_id, provenance=PROVENANCE)
        for row in read_items(ITEMS)
    ]
    added = add_items(study=study, new=[*new, *_stories(study)], by=None)
    revisions = [item.revision for item in added if item.code not in LEFT_IN_REVIEW]
    for editor in (first, second):
        decisions.approve_each(study=study, revisions=revisions, by=editor)


@transaction.atomic
def add_translations(study: Study, staff: dict[str, User]) -> None:
    first, second = staff["demo-editor"], staff["demo-editor-2"]
    items = study.items.select_related("current_revision")
    revisions = {item.code: item.revision for item in items}
    table = read_table(SPANISH, required=("item_id", "text"))
    for code, text, *options in table.frame.itertuples(index=False):
        words = services.Words.typed(text, filter(None, options))
        translation = services.write(
            revision=revisions[code], language="es", words=words, seen=0, by=first
        )
        services.approve(translation=translation, by=second)


def _stories(study: Study) -> Iterator[NewItem]:
    statements = dict(study.items.values_list("code", "current_revision__text"))
    for each in tomllib.loads(STORIES.read_text("utf-8"))["story"]:
        values = (story.Value(who, how, statements[code]) for who, how, code in each["values"])
        details = {
            "values": "\n".join(map(str, values)),
            "other_values": "\n".join(statements[code] for code in each["other_values"]),
        }
        wording = Wording(each["text"].strip(), (), details=details)
        yield NewItem(story.KIND.name, wording, each["code"], provenance=PROVENANCE)
