"""Server CPU per answer: civiq against oTree 6, on the same questions, one answer a request."""

import argparse
import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.survey import peer, servers, study
from benchmarks.survey.phones import Phone
from surveys.models import Answer

MOST_SHARE = 1 / 5
PEOPLE, BLOCK = 20, 10


class Spent(NamedTuple):
    """Seconds of server CPU: civiq's by kind of step, and oTree's, for so many answers each."""

    ours: Counter[str]
    theirs: float
    answers: int


class Meter:
    """Adds up a server's CPU time by kind of step. Everyone takes a step at once."""

    def __init__(self, server: servers.Server) -> None:
        self.server, self.seconds = server, Counter[str]()

    async def step(self, kind: str, requests: Iterable[Awaitable[None]]) -> None:
        before = self.server.cpu_seconds()
        await asyncio.gather(*requests)
        self.seconds[kind] += self.server.cpu_seconds() - before


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--blocks", type=int, default=5, help="for each person (default: 5)")
    parser.add_argument("--venv", type=Path, help="keep oTree here, instead of installing it anew")


def run(args: argparse.Namespace) -> bool:
    with TemporaryDirectory() as folder:
        peer.install(venv := args.venv or Path(folder, "venv"))
        spent = measure(venv, args.blocks)
    return spent.ours.total() <= MOST_SHARE * spent.theirs


def measure(venv: Path, blocks: int) -> Spent:
    """Have everyone answer so many blocks on both servers, and print what each step took."""
    # One block more warms both servers up, and yet another is handed out at the end.
    count = (blocks + 2) * BLOCK
    study.pay_coins(study.open_survey("bench", items=count).study)
    with TemporaryDirectory() as folder:
        project = Path(folder, "project")
        questions = [study.question(number) for number in range(count)]
        with servers.civiq() as our_server, peer.serving(venv, project, questions) as their_server:
            ours, theirs = Meter(our_server), Meter(their_server)
            joining = asyncio.run(_answer(ours, theirs, blocks))
        stored = (Answer.objects.filter(status="answered").count(), peer.stored_answers(project))
    if set(stored) != {PEOPLE * (blocks + 1) * BLOCK}:
        raise RuntimeError(f"civiq and oTree stored {stored} answers, which is not what was sent.")
    _report(ours.seconds, theirs.seconds.total(), joining, PEOPLE * blocks)
    return Spent(ours.seconds, theirs.seconds.total(), PEOPLE * blocks * BLOCK)


async def _answer(ours: Meter, theirs: Meter, blocks: int) -> float:
    """The servers take turns by block, so that other work on the machine disturbs both alike."""
    phones = [Phone(ours.server.url, "bench", seed) for seed in range(2 * PEOPLE)]
    participants = [peer.Participant(theirs.server.url, seed) for seed in range(PEOPLE)]
    code = await participants[0].open_session(PEOPLE)
    await asyncio.gather(*(each.join(code) for each in participants))
    answering, latecomers = phones[:PEOPLE], phones[PEOPLE:]
    await asyncio.gather(*(phone.join() for phone in answering))
    for block in range(blocks + 1):
        if block == 1:
            ours.seconds.clear()
            theirs.seconds.clear()
        for position in range(1, BLOCK + 1):
            await ours.step("save", (each.answer(position, may_finish=False) for each in answering))
        await ours.step("finishing", (phone.finish() for phone in answering))
        await ours.step("thanks page", (phone.see_thanks() for phone in answering))
        await ours.step(
            "next block, its page, the pack", (phone.take_block() for phone in answering)
        )
        for _ in range(BLOCK):
            await theirs.step("answer", (each.answer() for each in participants))
    await ours.step("joining", (phone.join() for phone in latecomers))
    await asyncio.gather(*(each.http.close() for each in (*phones, *participants)))
    return ours.seconds.pop("joining") / PEOPLE


def _report(ours: Counter[str], theirs: float, joining: float, blocks: int) -> None:
    answers = blocks * BLOCK
    print(f"{answers:,} answers each from {PEOPLE} people at once; milliseconds of server CPU\n")
    print(f"{'civiq':34}{'each':>8}{'per answer':>12}")
    for kind, seconds in ours.items():
        times = answers if kind == "save" else blocks
        print(f"  {kind:32}{1000 * seconds / times:8.2f}{1000 * seconds / answers:12.2f}")
    print(f"  {'in all':40}{1000 * ours.total() / answers:12.2f}")
    print(f"{peer.RELEASE:42}{1000 * theirs / answers:12.2f}")
    save = ours["save"] / theirs
    print(f"\nciviq takes 1/{theirs / ours.total():.1f} of oTree's CPU; a save, 1/{1 / save:.1f}.")
    print(f"Joining, once a person and counted for neither, takes civiq {1000 * joining:.0f} ms.")
