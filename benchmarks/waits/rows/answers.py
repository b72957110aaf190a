"""What answering costs the server, and how long a hall full of phones waits."""

from collections.abc import Iterator

import numpy as np

from benchmarks.waits import Bench, MissingPeer, Row, in_own_process, open_site

CPU_SHARE, CROWD_SECONDS = 20, 1


def rows(bench: Bench) -> Iterator[Row]:
    yield in_own_process(_cpu, bench)
    yield in_own_process(_crowd, bench)


def _cpu(bench: Bench) -> Row:
    open_site(bench.scratch / "cpu")
    from benchmarks.survey import cpu, peer

    work, goal = "Server CPU per answer, with every request of a round", f"1/{CPU_SHARE} of oTree's"
    try:
        venv = bench.peer("otree", peer.RELEASE)
    except MissingPeer as error:
        return Row(work, "not measured", str(error), goal)
    spent = cpu.measure(venv, blocks=bench.scaled(5))
    ours, theirs = (1000 * each / spent.answers for each in (spent.ours.total(), spent.theirs))
    measure = f"{ours:.2f} ms of CPU, 1/{theirs / ours:.1f} of oTree's"
    return Row(work, measure, f"oTree takes {theirs:.1f} ms", goal, CPU_SHARE * ours <= theirs)


def _crowd(bench: Bench) -> Row:
    open_site(bench.scratch / "crowd")
    from benchmarks.survey import crowd
    from benchmarks.survey.phones import TAP_TO_BLOCK

    people = bench.scaled(300)
    phones, is_sound = crowd.measure(people, blocks=2)
    waits = [wait for phone in phones for wait in phone.waits[TAP_TO_BLOCK]]
    median, slow = np.percentile(waits, [50, 95])
    measure = f"{median:.2f} s, and {slow:.2f} s at the 95th percentile"
    return Row(
        f"{people} phones at once: the median wait from a tap to the next block",
        measure if is_sound else f"{measure}, with errors or lost answers",
        goal=f"Under {CROWD_SECONDS} s",
        is_met=is_sound and bool(median < CROWD_SECONDS),
    )
