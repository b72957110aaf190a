"""A hall full of phones at one address: no error, and every acknowledged answer in the export."""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Awaitable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.survey import servers, study
from benchmarks.survey.phones import Browser, Phone
from surveys import keys
from tabular.reader import read_table

ITEMS, CHECKS = 1000, 5
COLUMNS = ("respondent_id", "item_id", "option")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--people", type=int, default=300, help="default: 300")
    parser.add_argument("--blocks", type=int, default=2, help="for each person (default: 2)")


def run(args: argparse.Namespace) -> bool:
    return measure(args.people, args.blocks)[1]


def measure(people: int, blocks: int) -> tuple[list[Phone], bool]:
    """Return the phones with their waits, and whether no request failed and no answer was lost."""
    link = study.open_survey("bench", items=ITEMS, checks=CHECKS)
    study.pay_coins(link.study)
    with servers.civiq() as server:
        clock, cpu = time.perf_counter(), server.cpu_seconds()
        phones, errors = asyncio.run(answer_together(server.url, people, blocks))
        clock, cpu = time.perf_counter() - clock, server.cpu_seconds() - cpu
    print(f"{people} people at once: {clock:.0f} s, with {cpu:.0f} s of server CPU\n")
    print_waits(phones)
    print(f"\n{len(errors)} errors", *(repr(error)[:300] for error in errors[:5]), sep="\n")
    if errors:
        return phones, False
    acknowledged = [
        (_exported_id(phone, link.study.survey.salt), *said)
        for phone in phones
        for said in phone.acknowledged
    ]
    exported = _exported()
    is_same = sorted(acknowledged) == sorted(exported)
    verdict = "the same people, items and options" if is_same else "they DIFFER"
    print(f"{len(acknowledged):,} answers acknowledged and {len(exported):,} exported: {verdict}")
    return phones, is_same


async def answer_together(
    url: str, people: int, blocks: int
) -> tuple[list[Phone], list[BaseException]]:
    """Everyone joins in the same instant, and taps for each further block in the same instant.

    Nobody stops to read, and nothing is tried twice. As in a browser, nobody waits for a pack.
    """
    phones = [Phone(url, "bench", seed) for seed in range(people)]
    packs: list[asyncio.Task[None]] = []
    errors: list[BaseException] = []

    async def answer_block(phone: Phone, *, is_first: bool) -> None:
        await (phone.open_first_block() if is_first else phone.open_next_block())
        packs.append(asyncio.create_task(phone.fetch_pack()))
        for position in range(1, len(phone.steps()) + 1):
            await phone.answer(position)
        await phone.see_thanks()

    for block in range(blocks):
        if errors := await _errors_of(answer_block(each, is_first=not block) for each in phones):
            break
    errors += await _errors_of(packs)
    await asyncio.gather(*(phone.http.close() for phone in phones))
    return phones, errors


async def _errors_of(work: Iterable[Awaitable[None]]) -> list[BaseException]:
    return [ending for ending in await asyncio.gather(*work, return_exceptions=True) if ending]


def print_waits(phones: Sequence[Browser]) -> None:
    print(f"{'Seconds of waiting':20}{'requests':>9}{'median':>8}{'95%':>8}{'99%':>8}{'most':>8}")
    for kind in dict.fromkeys(kind for phone in phones for kind in phone.waits):
        waits = [wait for phone in phones for wait in phone.waits[kind]]
        figures = "".join(f"{each:8.2f}" for each in np.percentile(waits, [50, 95, 99, 100]))
        print(f"{kind:20}{len(waits):9,}{figures}")


def _exported_id(phone: Phone, salt: str) -> str:
    secret = keys.as_typed(phone.recovery_code())
    return keys.exported_id(keys.respondent_key(salt=salt, secret=secret))


def _exported() -> list[tuple[str, str, str]]:
    """From the real command, after the server was killed with no chance to tidy up."""
    with TemporaryDirectory() as folder:
        command = ["civiq", "export", "--study", "bench", "--out", f"{folder}/export"]
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
        frame = read_table(Path(folder, "export", "responses.csv"), required=COLUMNS).frame
    rows = frame[list(COLUMNS)].itertuples(index=False)
    return [(who, item, _options(int(item))[int(option) - 1]) for who, item, option in rows]


def _options(number: int) -> list[str]:
    return study.question(number)["options"] if number < ITEMS else study.SCALE
