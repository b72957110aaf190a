"""Look up the translations that respondents are shown in a language."""

from collections.abc import Iterable

from items.translations.models import Translation
from studies import plain_sql

# It is plain SQL, since it runs three times for every block that is asked in translation.
_APPROVED = """
items_translation WHERE language = %s AND revision_id IN ({})
AND EXISTS (SELECT 1 FROM items_approval ok WHERE ok.translation_id = items_translation.id)
ORDER BY number
"""
_AT_ONCE = 900


def approved(revision_ids: Iterable[int], language: str) -> dict[int, Translation]:
    """Return each revision's latest approved translation.

    It stands until a correction is approved.
    """
    ids, found = list(revision_ids), dict[int, Translation]()
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        rows = plain_sql.every(
            Translation, _APPROVED.format(plain_sql.marks(some)), language, *some
        )
        found |= {row.revision_id: row for row in rows}
    return found
