"""Work out what a respondent sees of their coins. It neither writes nor reads the ledger."""

from dataclasses import dataclass

from coins.models import Reward, Scheme
from coins.vouchers import Voucher
from studies.models import Study


@dataclass(frozen=True)
class Earnings:
    voucher: Voucher
    scheme: Scheme
    milestones: list[Reward]

    @property
    def total(self) -> int:
        return self.voucher.total

    @property
    def is_at_cap(self) -> bool:
        return self.total >= self.scheme.cap

    @property
    def next_reward(self) -> Reward | None:
        return next((reward for reward in self.milestones if reward.price > self.total), None)


def earnings(study: Study, *, secret: str, finished_blocks: int) -> Earnings | None:
    """Return a respondent's voucher, with the rewards that are in stock.

    Return None before the first finished block, and in a study that pays no coins.
    """
    running = Scheme.objects.raw(
        "SELECT * FROM coins_scheme WHERE study_id = %s AND state = 'running'", [study.pk]
    )
    for scheme in running if finished_blocks else []:
        voucher = Voucher.of(study, secret=secret, total=scheme.earned(finished_blocks))
        return Earnings(voucher, scheme, list(Reward.objects.raw(_IN_STOCK, [study.pk])))
    return None


# Raw, as this runs after every block.
_IN_STOCK = """
SELECT r.* FROM coins_reward r WHERE r.study_id = %s
AND EXISTS (SELECT 1 FROM coins_stock s WHERE s.reward_id = r.id AND s.handed < s.supplied)
ORDER BY r.price, r.id
"""
