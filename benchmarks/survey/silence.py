"""Phones answer beside connections that fell silent, directly and behind the shipped nginx file."""

import argparse
import asyncio
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.survey import crowd, servers, study, wire

MOST_RATIO = 1.1


class Round(NamedTuple):
    seconds: float
    median_save: float
    cpu_per_answer: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--people", type=int, default=40, help="default: 40")
    parser.add_argument("--silent", type=int, default=200, help="default: 200")
    parser.add_argument("--rounds", type=int, default=5, help="of each kind (default: 5)")


def run(args: argparse.Namespace) -> bool:
    study.pay_coins(study.open_survey("bench", items=crowd.ITEMS, checks=crowd.CHECKS).study)
    print(f"{args.people} phones join and answer a block; medians of {args.rounds} rounds\n")
    print(f"{'':10}{'silent':>8}{'seconds':>10}{'a save, ms':>12}{'CPU an answer, ms':>19}")
    is_met = True
    with (
        TemporaryDirectory() as folder,
        servers.civiq() as server,
        wire.nginx(Path(folder), server.url) as proxy,
    ):
        _round(server, server.url, args.people, 0)  # warms the server up
        for name, url in (("directly", server.url), ("nginx", proxy)):
            rounds: dict[int, list[Round]] = {0: [], args.silent: []}
            # The two take turns, so that other work on the machine disturbs both alike.
            for silent in [*rounds] * args.rounds:
                rounds[silent].append(_round(server, url, args.people, silent))
            usual = {n: Round(*map(median, zip(*each, strict=True))) for n, each in rounds.items()}
            for silent, (seconds, save, cpu) in usual.items():
                print(f"{name:10}{silent:8}{seconds:10.2f}{1000 * save:12.0f}{1000 * cpu:19.2f}")
            is_met &= usual[args.silent].seconds <= MOST_RATIO * usual[0].seconds
    return is_met


def _round(server: servers.Server, url: str, people: int, silent: int) -> Round:
    with ExitStack() as stack:
        for sent in wire.unfinished_requests("/join/bench/save/", silent):
            stack.enter_context(wire.connect(url)).sendall(sent)
        clock, cpu = time.perf_counter(), server.cpu_seconds()
        phones, errors = asyncio.run(crowd.answer_together(url, people, blocks=1))
        clock, cpu = time.perf_counter() - clock, server.cpu_seconds() - cpu
    if errors:
        raise errors[0]
    saves = [wait for phone in phones for wait in phone.waits["save"]]
    return Round(clock, median(saves), cpu / sum(len(phone.acknowledged) for phone in phones))
