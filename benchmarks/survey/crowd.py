"""A hall full of phones at one address: no error, and every acknowledged answer in the export."""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Sequence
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
    phones = [Phone(url, "bench", seed) for seed in range(people)]
    journeys = (_journey(phone, blocks) for phone in phones)
    endings = await asyncio.gather(*journeys, return_exceptions=True)
    return phones, [ending for ending in endings if ending]


async def _journey(phone: Phone, blocks: int) -> None:
    """Nobody stops to read, and nothing is tried twice."""
    async with phone.http:
        await phone.join()
        for block in range(blocks):
            if block:
                await phone.take_block()
            for position in range(1, len(phone.steps()) + 1):
                await phone.answer(position)
            await phone.see_thanks()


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
