"""Look up the translations that respondents are shown in a language."""

from collections.abc import Iterable

from items.translations.models import Translation


def approved(revision_ids: Iterable[int], language: str) -> dict[int, Translation]:
    """Return each revision's latest approved translation.

    It stands until a correction is approved.
    """
    rows = Translation.objects.filter(
        revision__in=revision_ids, language=language, approval__isnull=False
    )
    return {row.revision_id: row for row in rows.order_by("number")}
