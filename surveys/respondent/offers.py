"""Find the essays and stories that a respondent may choose, each as a block of its own.

Such a block earns what any block earns, answered or skipped. So turning an offer down costs
nothing, and nobody is paid to write words that they do not mean.
"""

from collections.abc import Mapping
from typing import NamedTuple

from surveys import sql
from surveys.assignment import wanted
from surveys.assignment.item_choice import Pool
from surveys.kinds import ASKING, LONG
from surveys.models import Survey

_ITEM = """
SELECT v.text, t.size FROM items_revision v JOIN surveys_tally t ON t.revision_id = v.id
WHERE v.id = %s
"""


class Offer(NamedTuple):
    kind: str
    name: str
    minutes: int


def offers_for(pool: Pool, survey: Survey, say: Mapping[str, str]) -> list[Offer]:
    """Return an offer for each long kind of which an unseen item still lacks answers.

    Someone who has no short item left is also offered those that have enough.
    """
    offers = []
    for kind in LONG:
        for choice in pool.least_covered(kind, 1):
            ((text, size),) = sql.rows(_ITEM, choice.revision_id)
            asking = ASKING[kind]
            if size < wanted.sizes(survey)[kind] * asking.parts or pool.is_empty():
                offers.append(Offer(kind, say[f"offer_{kind}"], asking.minutes(text)))
    return offers
