"""How often the quality rules flag simulated careful and careless people, and how fast.

python benchmarks/quality.py [--people N] [--seed N]
"""

import argparse
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import django
import numpy as np
import pandas as pd
from django.apps import apps

if not apps.ready:  # The code that deals blocks imports models. It opens no database here.
    _home = TemporaryDirectory()
    os.environ.update(CIVIQ_HOME=_home.name, DJANGO_SETTINGS_MODULE="civiq.settings")
    django.setup()

from surveys.pace.reading_time import SECONDS_TO_OPEN, least_seconds
from surveys.quality import flags
from surveys.quality.rules import PRESETS, Rules
from surveys.quality.simulation import CAREFUL, CARELESS, Card, Manner, answer, bank_of, deal

BLOCK_SIZE = 10
ITEMS_OF_A_KIND = 320


@dataclass(frozen=True)
class Design:
    answers: int
    pairs: int = 40  # in the bank
    check_rate: float = 0.1

    def __str__(self) -> str:
        return f"{self.answers} answers, {self.pairs} pairs, {self.check_rate:.0%} checks"


DESIGNS = (
    Design(20),
    Design(600),
    Design(20, pairs=3),
    Design(600, pairs=3),
    Design(20, check_rate=0.2),
    Design(100),
)


def cards_for(design: Design) -> list[Card]:
    return [
        *[Card("value", 5)] * ITEMS_OF_A_KIND,
        *(Card("knowledge", 4, key=n % 4 + 1) for n in range(ITEMS_OF_A_KIND)),
        *(Card("attention", 5, key=key) for key in (1, 2, 4, 5)),
        *(Card("consistency", 5, twin=n, is_reversed=n % 2 == 0) for n in range(design.pairs)),
    ]


def simulate(
    design: Design, manners: dict[str, Manner], people: int, seed: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The answers of `people` of each manner. Every manner is dealt the same questions."""
    rng, cards = np.random.default_rng(seed), cards_for(design)
    blocks = [design.answers // BLOCK_SIZE] * people
    asked = deal(cards, blocks, size=BLOCK_SIZE, check_rate=design.check_rate, seed=seed)
    for name, manner in manners.items():
        leanings = rng.normal(0.3, 0.6, len(cards)) + rng.normal(0, 1.1, (people, len(cards)))
        yield name, answer(asked, cards, leanings, manner, rng)


def evidence(answers: pd.DataFrame, cards: list[Card]) -> pd.DataFrame:
    """Each person's counts. The server's clock is taken to show no time for the network."""
    each = pd.Series([least_seconds([card.kind]) - SECONDS_TO_OPEN for card in cards])
    by_block = answers["revision"].map(each).groupby([answers["respondent"], answers["block"]])
    least = SECONDS_TO_OPEN + by_block.transform("sum")
    given, rushed = answers["respondent"], answers["respondent"][answers["seconds"] < least]
    people = flags.gather(answers, bank_of(cards), Rules()).people
    return flags.with_rushes(people, given.value_counts(), rushed.value_counts())


def flag_rates(design: Design, *, people: int, seed: int) -> pd.DataFrame:
    """The percentage flagged, by manner and preset."""
    cards, rates = cards_for(design), {}
    for name, answers in simulate(design, CAREFUL | CARELESS, people, seed):
        found = evidence(answers, cards)
        rates[name] = {
            preset: 100 * flags.flag(found, rules).any(axis="columns").mean()
            for preset, rules in PRESETS.items()
        } | {"for a rush": 100 * flags.flag(found, Rules())["rushed"].mean()}
    return pd.DataFrame(rates).T


def seconds_for_a_million(seed: int) -> float:
    design = Design(200)
    ((_, answers),) = simulate(design, {"": Manner()}, 1_000_000 // design.answers, seed)
    answers, bank = answers.sample(frac=1, random_state=seed), bank_of(cards_for(design))
    started = time.process_time()
    flags.reasons(flags.flag(flags.gather(answers, bank, Rules()).people, Rules()))
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=500, help="of each manner")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for design in DESIGNS:
        rates = flag_rates(design, people=options.people, seed=options.seed)
        rates.loc["CAREFUL, FLAGGED"] = rates.loc[list(CAREFUL)].mean()
        rates.loc["CARELESS, MISSED"] = 100 - rates.loc[list(CARELESS)].mean()
        print(f"{design}: % flagged\n{rates.round(1).to_string()}\n", flush=True)
    print(f"Flagging a million answers: {seconds_for_a_million(options.seed):.2f} s of CPU")


if __name__ == "__main__":
    main()
