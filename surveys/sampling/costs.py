"""Work out the coins and the money that a forecast takes, under a study's coin rules."""

from dataclasses import dataclass

from coins.rules import scheme_of
from studies.models import Study
from surveys.sampling.forecast import Forecast
from surveys.sampling.sample_size import round_up


@dataclass(frozen=True)
class Spending:
    """Hold what one person, or everyone, gives and gets. `money` is None if coins have no cost."""

    answers: int
    minutes: float
    coins: int
    money: float | None

    @property
    def hours(self) -> float:
        return self.minutes / 60


@dataclass(frozen=True)
class Costs:
    each: Spending
    total: Spending
    unpaid_blocks: int  # of each person's, which come after the cap on coins
    currency: str


def costs_of(study: Study, found: Forecast, coin_cost: float | None) -> Costs:
    """Return the costs if everyone finishes their last block and redeems every coin."""
    scheme, people = scheme_of(study), found.people
    answers = round_up(found.answers / people)
    blocks = round_up(answers / study.survey.block_size)
    coins = scheme.earned(blocks)
    money = None if coin_cost is None else coins * coin_cost
    return Costs(
        Spending(answers, found.minutes, coins, money),
        Spending(found.answers, found.minutes * people, coins * people, money and money * people),
        blocks - round_up(coins / scheme.per_block) if scheme.per_block else 0,
        scheme.currency,
    )


def cost_of_a_coin(study: Study) -> float | None:
    """Return the most that one coin can cost, going by the study's rewards."""
    costs = (reward.cost / reward.price for reward in study.rewards.all() if reward.cost)
    return float(f"{most:.3g}") if (most := max(costs, default=0)) else None
