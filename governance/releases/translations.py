"""Find the approved translations that go into a release."""

from collections.abc import Sequence
from dataclasses import replace

from items.translations import lookup
from studies.models import Study
from weighting.dataset import DatasetItem, Translation


def with_translations(study: Study, items: Sequence[DatasetItem]) -> list[DatasetItem]:
    """Give each item the approved translations of the very wording that the run weighed."""
    stored = study.items.exclude(approved_revision=None).values_list(
        "code", "approved_revision__text", "approved_revision__options", "approved_revision"
    )
    revisions = {(code, text, tuple(options)): pk for code, text, options, pk in stored}
    approved = study.items.values_list("approved_revision", flat=True)
    languages = {code: lookup.approved(approved, code) for code in study.other_languages}

    def translations(item: DatasetItem) -> tuple[Translation, ...]:
        revision = revisions.get((item.item_id, item.text, item.options))
        return tuple(
            Translation(language=code, text=found[revision].text, options=found[revision].options)
            for code, found in languages.items()
            if revision in found
        )

    return [replace(item, translations=translations(item)) for item in items]
