import threading
import time
from itertools import pairwise

from items.sources import host_delays


def run(hosts, work):
    pacer = host_delays.Pacer(str, work)
    pacer.add(hosts)
    return [each for ended in pacer.run() for each in ended]


def test_a_host_gets_one_task_at_a_time_and_a_pause_after_it(monkeypatch):
    monkeypatch.setattr(host_delays, "PAUSE_SECONDS", 0.05)

    def work(host):
        start = time.monotonic()
        time.sleep(0.02)
        return start, time.monotonic()

    spans = [future.result() for _, future in run("aaaa", work)]
    assert len(spans) == 4
    assert all(start - end >= 0.05 for (_, end), (start, _) in pairwise(spans))


def test_hosts_are_worked_on_side_by_side():
    together = threading.Barrier(host_delays.AT_ONCE, timeout=20)
    places = [future.result() for _, future in run("abcdefgh", lambda host: together.wait())]
    assert sorted(places) == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_host_that_stays_busy_is_asked_twice_and_no_more(monkeypatch):
    monkeypatch.setattr(host_delays, "PAUSE_SECONDS", 0)
    asked = []

    def work(host):
        asked.append(host)
        raise host_delays.Busy("Busy.", 0 if host == "a" else 3600)

    assert [str(future.exception()) for _, future in run("ab", work)] == ["Busy.", "Busy."]
    assert sorted(asked) == ["a", "a", "b"]
