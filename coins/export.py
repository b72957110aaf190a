"""Write the books as tables for an accountant. Neither holds a wallet or a person."""

from pathlib import Path

import pandas as pd

from coins import access
from coins.books import books_of
from coins.models import Entry
from coins.rules import scheme_of
from studies import audit
from studies.models import Study, User
from tabular.writer import write_table

_LEDGER = {
    "date": "made_on",
    "event": "venue__event__name",
    "kind": "kind",
    "coins": "coins",
    "reward": "reward__name",
    "without_photo_id": "without_photo_id",
    "reason": "reason",
    "staff": "staff__username",
    "cost": "cost",
}


def export(*, study: Study, table: str, path: Path, by: User | None) -> None:
    """Write the table "books" or "ledger" to `path`, and record that on the audit trail."""
    access.READ_BOOKS.require(by, study)
    frame = {"books": _books, "ledger": _ledger}[table](study)
    currency = scheme_of(study).currency
    write_table(frame.assign(simulated=str(study.is_demo).lower(), currency=currency), path)
    audit.record("books.exported", table, study=study, by=by)


def _books(study: Study) -> pd.DataFrame:
    books = books_of(study)
    rows: list[tuple[str, str, str, object]] = [("", "", "coins earned", books.earned)]
    for account in books.accounts:
        venue = account.venue
        figures = {
            "coins credited": account.credited,
            "coins redeemed": account.redeemed,
            "handovers undone": account.reversals,
            "handovers without a photo ID": account.without_photo_id,
            "people admitted": account.admitted,
            "money spent": float(account.spent),
            "budget": None if venue.budget is None else float(venue.budget),
        }
        rows += [(str(venue), "", name, figure) for name, figure in figures.items()]
        rows += [
            (str(venue), stock.reward.name, name, getattr(stock, name))
            for stock in account.stock
            for name in ("supplied", "handed", "left")
        ]
    return pd.DataFrame(rows, columns=["venue", "reward", "figure", "value"])


def _ledger(study: Study) -> pd.DataFrame:
    entries = Entry.objects.filter(wallet__study=study).order_by(*_LEDGER.values())
    frame = pd.DataFrame(list(entries.values_list(*_LEDGER.values())), columns=list(_LEDGER))
    return frame.astype({"date": str, "cost": float}).fillna(
        {"event": "Standing desk", "reward": ""}
    )
