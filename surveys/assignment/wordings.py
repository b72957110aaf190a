"""Read as much of items' wordings as asking them takes, which leaves out the key."""

import json
from collections.abc import Collection
from functools import lru_cache

from items.wording import Wording
from surveys import sql


def of_revisions(ids: Collection[int]) -> dict[int, Wording]:
    """Return the wordings of some revisions, by their ids."""
    found = sql.rows(
        f"SELECT id, text, options, details FROM items_revision WHERE id IN ({sql.marks(ids)})",
        *ids,
    )
    return {pk: decoded(text, options, details) for pk, text, options, details in found}


def translated(originals: dict[int, Wording], ids: Collection[int]) -> dict[int, Wording]:
    """Return the wordings of some translations, by their ids, given those of their revisions."""
    statement = "SELECT id, revision_id, text, options FROM items_translation WHERE id IN ({})"
    found = sql.rows(statement.format(sql.marks(ids)), *ids) if ids else []
    return {
        pk: Wording(text, tuple(json.loads(options)), details=originals[revision].details)
        for pk, revision, text, options in found
    }


@lru_cache(maxsize=4096)
def decoded(text: str, options: str, details: str) -> Wording:
    """Return a wording from its columns. The cache goes by their content, so it is never stale."""
    return Wording(text, tuple(json.loads(options)), details=json.loads(details))
