"""The demo, which has a row for every page to show, grown to the paper's size."""

import time

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F

from benchmarks.scale import fieldwork, workshop
from civiq.demo import build as demo
from coins.models import Entry, Person, Stock, Wallet
from studies.accounts import staff
from studies.jobs import worker
from studies.keys import random_key
from studies.models import Role, Study, User
from surveys import sql
from surveys.models import Answer, Block

PEOPLE, ANSWERS = 6_200, 2_000_000
USERNAME = "everything"
_SIZE = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def study_of(*, times: float, items: int) -> Study:
    # Made last, so a build that was cut short is not taken for a study.
    if not User.objects.filter(username=USERNAME).exists():
        if not demo.is_missing():
            raise SystemExit(f"{settings.CIVIQ_HOME} holds another study. Name an empty folder.")
        began = time.process_time()
        _build(round(times * PEOPLE), round(times * ANSWERS), items)
        print(f"Built in {time.process_time() - began:.0f} s of CPU")
    call_command("collectstatic", interactive=False, verbosity=0)
    study = Study.objects.get(slug=demo.SLUG)
    ((size,),) = sql.rows(_SIZE[connection.vendor])
    print(
        f"SIMULATED: {study.items.count():,} items, {study.respondents.count():,} respondents, "
        f"{Block.objects.count():,} blocks and {Answer.objects.count():,} answers; "
        f"{size / 1e9:.1f} GB"
    )
    return study


def _build(people: int, answers: int, items: int) -> None:
    study = demo.build()
    workshop.fill(study, items)
    # The demo has a fifth of the paper's people, so a smaller study gets more than its share.
    people = max(people - study.respondents.count(), people * 3 // 4)
    answers -= Answer.objects.count()
    if answers < people:
        raise SystemExit("The demo alone has as many answers as that. Raise --times.")
    for setting in ("journal_mode=MEMORY", "synchronous=OFF", "cache_size=-2000000"):
        sql.run(f"PRAGMA {setting}")
    fieldwork.fill(study, people=people, answers=answers)
    connection.close()  # The next one has the usual settings.
    _redeem(study, people // 2)
    while worker.run_next():
        pass
    user = staff.add(study=study, username=USERNAME, roles=Role, by=None)
    study.samples.get().editors.add(user)


@transaction.atomic
def _redeem(study: Study, count: int) -> None:
    """So many people spend their coins on the dearest reward."""
    stock = Stock.objects.filter(venue__study=study).latest("reward__price")
    price, known = stock.reward.price, {"venue": stock.venue, "staff": User.objects.earliest("pk")}
    wallets = Wallet.objects.bulk_create(
        Wallet(pk=random_key(), study=study, credited=price) for _ in range(count)
    )
    Person.objects.bulk_create(
        Person(pk=random_key(), study=study, redeemed=price) for _ in wallets
    )
    Entry.objects.bulk_create(
        Entry(wallet=wallet, kind=kind, coins=coins, reward=reward, **known)
        for wallet in wallets
        for kind, coins, reward in (("credit", price, None), ("redemption", -price, stock.reward))
    )
    more = {name: F(name) + count for name in ("supplied", "handed")}
    Stock.objects.filter(pk=stock.pk).update(**more)
