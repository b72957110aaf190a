"""Work out an imported person's key from their id, so that they can withdraw and stay withdrawn.

The key is a hash under the site's secret key, and the id itself is not kept. Two files may give one
id to different people, so an id has several keys, and a person takes the first that is free.
"""

from collections.abc import Collection, Sequence

from django.utils.crypto import salted_hmac

from studies.models import Study
from surveys import keys
from surveys.respondent.withdrawal import withdrawn_among

# Beyond one for each import on record, since a restore may have taken imports off the record.
SPARE_KEYS = 4


def row_name(digest: str, row: str) -> str:
    """Name a person who has no id. A row's number means them only in that very file."""
    return f"{digest}\n{row}"


def possible_keys(study: Study, names: Sequence[str]) -> list[list[int]]:
    """Return the keys that each of these ids may have, in the order in which they are taken."""
    places = range(study.answer_imports.count() + SPARE_KEYS)
    secret = salted_hmac("imported respondent", study.slug, algorithm="sha256").hexdigest()
    return [
        [keys.respondent_key(salt=secret, secret=f"{place}:{name}") for place in places]
        for name in names
    ]


def free_keys(study: Study, names: Sequence[str], taken: Collection[int]) -> list[int | None]:
    """Return a key for each id, or None where someone with that id has withdrawn."""
    possible = possible_keys(study, names)
    withdrawn = withdrawn_among(study, [key for own in possible for key in own])
    return [
        next(key for key in own if key not in taken) if withdrawn.isdisjoint(own) else None
        for own in possible
    ]
