"""Draw the public sample: a share of each topic, which later releases keep."""

import hmac
from collections import defaultdict
from collections.abc import Collection, Sequence

from items.kinds import KINDS
from weighting.dataset import DatasetItem


def may_be_public(item: DatasetItem, has_shares: bool) -> bool:
    """Tell whether an item may be drawn into the public sample.

    A story quotes value items, and tells what the community said of them, so none is sampled.
    """
    kind = KINDS.get(item.kind)
    return bool(kind and not kind.questions and (has_shares or not item.options))


def draw(
    items: Sequence[DatasetItem], kept: Collection[str], percent: int, secret: bytes
) -> list[str]:
    """Return `kept`, and more ids until each topic of each kind has its share.

    The total is `percent` of each kind, rounded up, and goes to topics by largest remainder. Topics
    and their items are ordered by a keyed hash, so the draw is random but repeatable.
    """

    def lot(text: str) -> bytes:
        return hmac.digest(secret, text.encode(), "sha256")

    kinds: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item in sorted(items, key=lambda item: lot(item.item_id)):
        kinds[item.kind][item.topic].append(item.item_id)
    sample = dict.fromkeys(kept)
    for topics in kinds.values():
        waiting = {topic: [i for i in ids if i not in sample] for topic, ids in topics.items()}
        # In hundredths of an item, what each topic is still owed.
        owed = {
            t: len(ids) * percent - 100 * (len(ids) - len(waiting[t])) for t, ids in topics.items()
        }
        for _ in range(-(-sum(owed.values()) // 100)):
            topic = max(owed, key=lambda topic: (owed[topic], lot(topic)))
            sample[waiting[topic].pop(0)] = None
            owed[topic] -= 100
    return list(sample)
