"""Simulate careful and careless people, who are dealt blocks by the survey's own code.

Every number here is an assumption, not a finding.
"""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from items.kinds.base import SCALE
from items.scales import option_scale
from items.wording import Wording
from surveys.assignment.item_choice import Choice, Pool, choose
from surveys.assignment.mix import Queue, Shares
from surveys.kinds import ASKING, FIELDED
from surveys.quality.flags import Bank

SLIP_RATE = 1 / 16  # on attention checks, on average; people differ
MISTAP_RATE = 0.02
MISSED_REVERSAL_RATE = 0.08
WITHOUT_JAVASCRIPT = 0.15
KNOWS_ABOVE = 0.5


class Card(NamedTuple):
    """Describe one simulated item. Its place in the list of cards stands for its revision."""

    kind: str
    options: int
    key: int = 0
    twin: int = -1
    is_reversed: bool = False
    is_audited: bool = False


class _Deck:
    """Stand in for one person's `Pool`.

    Other people keep moving the tallies, so its order is random.
    """

    def __init__(self, cards: Sequence[Card], rng: random.Random) -> None:
        self.cards, self.rng = cards, rng
        self.unseen: dict[str, dict[int, None]] = {kind: {} for kind in ASKING}
        for place in rng.sample(range(len(cards)), len(cards)):
            self.unseen[cards[place].kind][place] = None

    def least_covered(self, kind: str, count: int, *, unseen: bool = True) -> list[Choice]:
        places = self.unseen[kind]
        chosen = islice(places if unseen else self.rng.sample(list(places), len(places)), count)
        return [Choice(place, place, kind) for place in chosen]

    def least_answered_audited(self, kind: str, count: int) -> list[Choice]:
        places = (place for place in self.unseen[kind] if self.cards[place].is_audited)
        return [Choice(place, place, kind) for place in islice(places, count)]

    def pairable_checks(self, count: int) -> list[Choice]:
        return self.least_covered("consistency", count)

    def twin_of(self, check: Choice, *, unseen: bool) -> list[Choice]:
        twin = self.cards[check.item_id].twin
        is_there = twin >= 0 and (not unseen or twin in self.unseen["value"])
        return [Choice(twin, twin, "value")] if is_there else []

    def take(self, choice: Choice) -> None:
        if choice.kind != "attention":  # only these come again
            del self.unseen[choice.kind][choice.item_id]


def deal(
    cards: Sequence[Card],
    blocks: Iterable[int],
    *,
    size: int,
    check_rate: float,
    seed: int,
    shares: Shares | None = None,
) -> pd.DataFrame:
    """Return the questions put to people who each take their number of `blocks`.

    Without a mix of `shares`, every kind among the cards gets the same share of a block.
    """
    rng, rows = random.Random(seed), []
    kinds = {card.kind for card in cards}
    shares = shares or {Queue(kind): 1.0 for kind in FIELDED if kind in kinds}
    for person, count in enumerate(blocks):
        deck = _Deck(cards, rng)
        for number in range(1, count + 1):
            chosen = choose(cast(Pool, deck), shares, size=size, check_rate=check_rate, rng=rng)
            for position, choice in enumerate(chosen, start=1):
                deck.take(choice)
                rows.append((person, number, position, choice.item_id))
    return pd.DataFrame(rows, columns=["respondent", "block", "position", "revision"])


def bank_of(cards: Sequence[Card]) -> Bank:
    """Return what the checks need to know of these cards."""
    placed = list(enumerate(cards))
    return Bank(
        options={place: card.options for place, card in placed},
        shuffled=frozenset(place for place, card in placed if ASKING[card.kind].shuffles_options),
        attention_keys={place: card.key for place, card in placed if card.kind == "attention"},
        pairs=[(place, card.twin, card.is_reversed) for place, card in placed if card.twin >= 0],
        scales={
            card.twin: option_scale(Wording("", SCALE)) for _, card in placed if card.twin >= 0
        },
    )


@dataclass(frozen=True)
class Manner:
    """Describe how one type of simulated person answers."""

    seconds: float = 8  # the median for a question
    conviction: float = 1  # scales their opinions
    agreement: float = 0  # shifts them, in points of the scale
    wobble: float = 0.4  # how far two answers on one matter differ
    guesses_first: bool = False  # knows little, and then takes the first option
    careful_for: float = 1  # the share of their questions, from the start
    careless_seconds: float = 8
    sticks: float = 0  # how often a careless answer goes in their one slot


CAREFUL = {
    "Typical": Manner(),
    "Fast reader": Manner(seconds=3.5),
    "Agrees with nearly everything": Manner(conviction=0.2, agreement=1, wobble=0.2),
    "Ambivalent": Manner(conviction=0.3, wobble=0.9),
    "Knows little, guesses the first option": Manner(guesses_first=True),
}
CARELESS = {
    "Random, at a normal pace": Manner(careful_for=0),
    "Speeder": Manner(careful_for=0, careless_seconds=1.1),
    "Straight-liner, at a normal pace": Manner(careful_for=0, sticks=0.97),
    "Tires halfway, and hurries": Manner(careful_for=0.5, careless_seconds=1.5),
    "Tires halfway, at a normal pace": Manner(careful_for=0.5),
}


def answer(
    asked: pd.DataFrame,
    cards: Sequence[Card],
    leanings: np.ndarray,
    manner: Manner,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return `asked` with simulated answers and times.

    `leanings` is how far each person agrees with, or knows, each card.
    """
    person, rows, people = asked["respondent"].to_numpy(), len(asked), len(leanings)
    place = asked["revision"].to_numpy()
    kind, options, key, twin, is_reversed, _ = (
        np.array(c)[place] for c in zip(*cards, strict=True)
    )
    is_knowledge = kind == "knowledge"
    # Turning the options by a random step puts each in every slot equally often, as shuffling does.
    is_shuffled = np.isin(kind, [name for name, each in ASKING.items() if each.shuffles_options])
    turn = np.where(is_shuffled, rng.integers(options), 0)

    def in_slot(slot: np.ndarray | int) -> np.ndarray:
        return (np.minimum(slot, options) - 1 + turn) % options + 1

    def happens(chance: np.ndarray | float) -> np.ndarray:
        return rng.random(rows) < chance

    leaning = leanings[person, np.where(twin >= 0, twin, place)]
    view = leaning * manner.conviction + manner.agreement
    view = np.where(is_reversed & ~happens(MISSED_REVERSAL_RATE), -view, view)
    opinion = np.rint((options + 1) / 2 + view + rng.normal(0, manner.wobble, rows))
    at_random = rng.integers(options) + 1
    knows = leaning > KNOWS_ABOVE + manner.guesses_first
    slips = happens(rng.beta(2, 2 / SLIP_RATE - 2, people)[person])
    careful = np.select(
        [kind == "attention", happens(MISTAP_RATE), is_knowledge],
        [
            np.where(slips, (key + rng.integers(options - 1)) % options + 1, key),
            at_random,
            np.where(knows, key, in_slot(1) if manner.guesses_first else at_random),
        ],
        np.clip(opinion, 1, options),
    )
    own_slot = rng.integers(1, options.max() + 1, people)[person]
    careless = np.where(happens(manner.sticks), in_slot(own_slot), at_random)

    by_person = asked.groupby("respondent")["position"]
    is_careful = (by_person.cumcount() < manner.careful_for * by_person.transform("size")).values
    pace = np.where(is_careful, manner.seconds, manner.careless_seconds)
    seconds = pace * rng.lognormal(0, 0.25, people)[person] * rng.lognormal(0, 0.45, rows)
    in_block = pd.Series(seconds).groupby([person, asked["block"].to_numpy()]).transform("sum")
    has_javascript = rng.random(people)[person] > WITHOUT_JAVASCRIPT
    return asked.assign(
        option=np.where(is_careful, careful, careless).astype(int),
        order=_orders(int(options.max()))[options, turn],
        milliseconds=np.where(has_javascript, np.rint(1000 * seconds), np.nan),
        seconds=np.rint(in_block.to_numpy()),
    )


def _orders(most: int) -> np.ndarray:
    """Return orders as they are stored, by the number of options and the turn."""
    orders = np.empty((most + 1, most), object)
    for count in range(1, most + 1):
        for turn in range(count):
            orders[count, turn] = json.dumps([(slot + turn) % count + 1 for slot in range(count)])
    return orders
