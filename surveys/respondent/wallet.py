"""Work out a respondent's coins from their finished blocks, and show their wallet."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.gzip import gzip_page

from coins.wallets import Earnings, earnings
from studies.qr import qr_code
from studies.site_address import site_of
from surveys import sql
from surveys.pace.coin_waits import credit_of
from surveys.respondent import withdrawal
from surveys.respondent.visit import Visit, respondent_page

_FINISHED = "SELECT COUNT(*) FROM surveys_block WHERE respondent_id = %s AND is_finished"


@dataclass(frozen=True)
class Wallet:
    earned: Earnings
    seconds_left: int  # until no coin waits

    def __bool__(self) -> bool:
        """Tell whether it has ever held a coin."""
        return self.earned.total > 0


def finished_by(visit: Visit) -> int:
    """Count the blocks that the visitor has finished."""
    ((finished,),) = sql.rows(_FINISHED, visit.key)
    return int(finished)


def wallet_of(visit: Visit, finished_blocks: int) -> Wallet | None:
    """Return what a page shows of someone's coins, or None if the study pays none."""
    if (earned := earnings(visit.study, secret=visit.secret)) is None:
        return None
    credit = credit_of(visit.key, finished=finished_blocks)
    earned = earned.after(finished_blocks, waiting=credit.waiting)
    return Wallet(earned, credit.seconds_left if earned.waiting else 0)


def coin_count(visit: Visit) -> Earnings | None:
    """Return the coins to show beside a block's questions, where those that wait count too."""
    earned = earnings(visit.study, secret=visit.secret)
    return earned and earned.after(finished_by(visit))


@gzip_page
@respondent_page
def show_wallet(visit: Visit) -> HttpResponse:
    """Show what is left to spend, and the code for the desk. Withdrawing takes neither away."""
    if visit.found:
        wallet = wallet_of(visit, finished_by(visit))
    elif visit.is_returning and (tombstone := withdrawal.tombstone_of(visit.study, visit.key)):
        wallet = wallet_of(visit, tombstone.finished_blocks)
    else:
        wallet = None
    return visit.onward() if wallet is None else HttpResponse(wallet_html(visit, wallet))


def wallet_html(visit: Visit, wallet: Wallet) -> str:
    """Return the page of a wallet."""
    # The code is also a pass for the door, which takes a finished block.
    voucher, qr = wallet.earned.voucher, ""
    if voucher.total or wallet.earned.credited:
        desk = site_of(visit.request) + reverse("desk", args=[visit.study.slug])
        qr = qr_code(f"{desk}#{voucher.code}", label=visit.voice.say["wallet_code"])
    return visit.render("wallet_page", wallet=wallet, qr=qr)
