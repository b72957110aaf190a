"""People who pass phones on, answer, withdraw and redeem, with a record of what they were told."""

import asyncio
import math
import re
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from django.test import Client
from django.urls import reverse

from benchmarks.survey.phones import Browser, Phone
from coins import rules, vouchers
from studies.accounts import staff
from studies.keys import random_key
from studies.models import Role, Study
from surveys import keys

DESKS, MOST_BLOCKS = 4, 4
ARRIVING_SECONDS, READING_SECONDS = 30, 10
# At each question. It is far above any real rate, so that withdrawals meet everything else.
WITHDRAWING = 1 / 60
_CSRF = "c" * 32


class Given(NamedTuple):
    block: int
    position: int
    label: str  # blank for a skip
    at: float


@dataclass
class Person:
    key: int
    phone: int
    answers: list[Given] = field(default_factory=list)
    withdrew_at: float | None = None


@dataclass
class Record:
    """Hold what the site acknowledged, and when by `time.monotonic`."""

    people: list[Person] = field(default_factory=list)
    rewards: dict[int, float] = field(default_factory=dict)  # by the key of the ledger's entry
    errors: list[str] = field(default_factory=list)


class Hall:
    """Every phone is in use all the time, and no request is tried twice."""

    def __init__(self, url: str, study: Study) -> None:
        self.url, self.study, self.salt = url, study, study.survey.salt
        self.record, self.browsers = Record(), list[Browser]()
        # Whoever had begun to join by this time does not withdraw.
        self.staying_until, self.withdrawing = -math.inf, 0
        self._is_over, self._seeds = threading.Event(), count()
        self._reward, venue = study.rewards.earliest("price"), study.venues.earliest("pk")
        supplied = venue.stock.get(reward=self._reward).handed + 100_000
        rules.equip(venue=venue, supplied={self._reward: supplied}, by=None)
        self._opening, self._redeeming = (
            reverse(name, args=[study.slug, venue.pk]) for name in ("desk-wallet", "desk-redeem")
        )
        volunteer = staff.add(study=study, username="volunteer", roles=[Role.FIELD], by=None)
        (client := Client()).force_login(volunteer)
        self._cookies = {"sessionid": client.cookies["sessionid"].value, "csrftoken": _CSRF}
        self._desks = asyncio.Queue[Browser]()

    @contextmanager
    def open(self, phones: int) -> Iterator[None]:
        with ThreadPoolExecutor(1) as thread:
            crowd = thread.submit(asyncio.run, self._fill(phones))
            try:
                yield
            finally:
                self._is_over.set()
                crowd.result()

    async def _fill(self, phones: int) -> None:
        desks = [Browser(self.url, seed) for seed in range(DESKS)]
        self.browsers += desks
        for desk in desks:
            desk.http.cookie_jar.update_cookies(self._cookies)
            self._desks.put_nowait(desk)
        await asyncio.gather(*(self._pass_on(number, phones) for number in range(phones)))
        await asyncio.gather(*(desk.http.close() for desk in desks))

    async def _pass_on(self, number: int, phones: int) -> None:
        await asyncio.sleep(ARRIVING_SECONDS * number / phones)
        must_withdraw = False
        while not self._is_over.is_set():
            self.browsers.append(phone := Phone(self.url, self.study.slug, next(self._seeds)))
            try:
                async with phone.http:
                    must_withdraw = await self._take_part(phone, number, must_withdraw)
            except Exception as error:
                if not self.record.errors:
                    traceback.print_exc()
                self.record.errors.append(repr(error)[:300])
                await asyncio.sleep(READING_SECONDS)

    async def _take_part(self, phone: Phone, number: int, must_withdraw: bool) -> bool:
        """Return True if it was their turn to withdraw, and the next person must do so instead."""
        came = time.monotonic()
        await phone.join()
        first_block = phone.page
        await phone.send("own data", f"{phone.home}your-data/")
        key = keys.respondent_key(salt=self.salt, secret=keys.as_typed(phone.recovery_code()))
        self.record.people.append(person := Person(key, number))
        phone.page = first_block
        for blocks_left in reversed(range(phone.rng.randint(1, MOST_BLOCKS))):
            block = int(phone.find(r'name="block" value="(\d+)\.'))
            for position in range(1, len(phone.steps()) + 1):
                await asyncio.sleep(READING_SECONDS * phone.rng.uniform(0.3, 1.7))
                if self._is_over.is_set():
                    return False
                await phone.answer(position)
                label = phone.acknowledged[-1].label
                person.answers.append(Given(block, position, label, time.monotonic()))
                if must_withdraw or phone.rng.random() < WITHDRAWING:
                    if came <= self.staying_until:
                        return True
                    await self._withdraw(phone, person)
                    await self._redeem(phone)  # They keep their coins.
                    return False
            await self._redeem(phone)
            await phone.see_thanks()
            if blocks_left:
                await phone.take_block()
        return False

    async def _withdraw(self, phone: Phone, person: Person) -> None:
        self.withdrawing += 1
        try:
            await phone.send("own data", path := f"{phone.home}withdraw/")
            hidden = ("csrfmiddlewaretoken", "owner")
            form = {name: phone.find(rf'name="{name}" value="([^"]+)"') for name in hidden}
            await phone.send("withdrawal", path, form | {"confirm": "on"})
            phone.find("(You have withdrawn)")
            person.withdrew_at = time.monotonic()
        finally:
            self.withdrawing -= 1

    async def _redeem(self, phone: Phone) -> None:
        """Show the phone's wallet at a desk, if one is free and it has the coins for a reward."""
        await phone.send("wallet", f"{phone.home}wallet/")
        code = "".join(re.findall(r"<span>(\d{4})</span>", phone.page))
        if not code or vouchers.read(self.study, code).total < self._reward.price:
            return
        if self._desks.empty():  # People who stood in line would not be answering.
            return
        desk = self._desks.get_nowait()
        try:
            form = {"code": code, "nonce": (nonce := random_key()), "csrfmiddlewaretoken": _CSRF}
            await desk.send("desk", self._opening, form)
            if 'name="checked"' in desk.page:  # The desk offers nothing to a wallet that is spent.
                shown = {"number": code[: vouchers.WALLET_DIGITS], "checked": "photo"}
                await desk.send("desk", self._redeeming, form | shown | {"reward": self._reward.pk})
                self.record.rewards[nonce] = time.monotonic()
        finally:
            self._desks.put_nowait(desk)
