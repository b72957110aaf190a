"""The record of withdrawals and closings in the home folder."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from surveys import erasure_record, signals
from surveys.erasure_record import Facts
from surveys.models import Tombstone
from surveys.respondent.withdrawal import tombstone_of, withdraw, withdrawn_among


@pytest.fixture
def heard():
    ids = []

    def listen(exported_id, **_):
        ids.append(exported_id)

    signals.withdrawn.connect(listen)
    yield ids
    signals.withdrawn.disconnect(listen)


def test_withdrawing_nobody_or_someone_twice_touches_nothing(study, people, heard):
    before = erasure_record.read()
    withdraw(study=study, key=12345)
    assert (heard, erasure_record.read(), Tombstone.objects.count()) == ([], before, 0)
    for _ in range(2):
        withdraw(study=study, key=people[0].pk)
    assert len(heard) == 1


def test_a_withdrawal_cut_off_before_the_record_is_finished(study, people, heard, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(erasure_record, "adding", None)
        with pytest.raises(TypeError):
            withdraw(study=study, key=people[0].pk)
    withdraw(study=study, key=people[0].pk)
    assert len(heard) == 1
    assert Facts(study.survey.salt, erasure_record.read()).has_withdrawn(people[0].pk)


def test_a_withdrawal_and_its_coins_outlive_the_tombstone(study, new_phone):
    new_phone(age="Under 40").finish(q1=1, q2=2)
    key = study.respondents.get().pk
    withdraw(study=study, key=key)
    Tombstone.objects.all().delete()
    assert withdrawn_among(study, [key, 7]) == {key}
    assert (tombstone_of(study, key).finished_blocks, tombstone_of(study, 7)) == (1, None)


def test_the_file_shows_no_key_order_or_time_whoever_writes_at_once(tmp_path):
    def add(folder, key):
        with erasure_record.adding(folder) as hashes:
            Facts("salt", hashes).add_withdrawal(key, key % 3)

    keys, files = range(10**12, 10**12 + 24), []
    for name, order in (("a", keys), ("b", keys[::-1])):
        (folder := tmp_path / name).mkdir()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(add, [folder] * len(keys), order))
        files.append(folder / erasure_record.NAME)
    assert len({(file.read_bytes(), file.stat().st_mtime_ns) for file in files}) == 1
    assert b"1000000000" not in files[0].read_bytes()
    hashes = erasure_record.read(folder)
    assert all(map(Facts("salt", hashes).has_withdrawn, keys))
    assert not any(map(Facts("other salt", hashes).has_withdrawn, keys))


def test_the_last_day_is_the_one_chosen_last():
    facts = Facts("salt", set())
    assert not facts.is_closed
    for day in (date(2030, 1, 31), date(9999, 12, 31), date(2028, 2, 29), date(2030, 1, 31)):
        facts.add_closing(date(2027, 3, 1), day)
        assert (facts.closed_on(), facts.keep_until()) == (date(2027, 3, 1), day)
