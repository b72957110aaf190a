"""The real command, killed and run again, behind a proxy that counts the real server's calls."""

import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from civiq.cli import main
from items.drafting import command_sources
from items.sources.services import add_source
from tabular.errors import InputError
from tests.fixtures import command_environment
from tests.fixtures.study import PRESET
from tests.items.drafting.servers import forward, listening, source_in
from tests.llms.faulty_server import dead_url

NOTES = [
    "The town may raise mooring fees to mend the pier.",
    "Some crews want the fish market to open on Sundays.",
    "The council plans to limit cruise ships in summer.",
    "A new ferry would link the island to the school.",
]


@pytest.fixture
def own_home(civiq):
    """A study for commands that run as processes."""
    civiq("study", "create", "harbour", "--lead", "ada", "--preset", PRESET)


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    """In this process, the command works on the test's own transaction."""
    monkeypatch.setattr("civiq.commands.items.open_database", lambda: None)


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    for number, text in enumerate(NOTES):
        (tmp_path / f"notes/{number}.txt").write_text(text)
    return tmp_path / "notes"


def words(sources, url, *more, model="smol"):
    fixed = f"--study harbour --topic harbour --base-url {url} --model {model}"
    return ["items", "draft", str(sources), *fixed.split(), *more]


def rows(folder, query):
    with closing(sqlite3.connect(folder / "home/db.sqlite3")) as database:
        return database.execute(query).fetchall()


def kill_and_rerun(folder, model_server, sources, *flags, after):
    """Kill the command at the call after `after`, then run it twice at once. Gives the texts."""
    answered, reached, killed = [], threading.Event(), threading.Event()

    def relay(body):
        if len(answered) == after and not killed.is_set():
            reached.set()
            killed.wait()
            return None
        answer = forward(model_server, body)
        answered.append(json.dumps(body))
        return answer

    def launch(*more):
        command = [sys.executable, "-m", "civiq", *words(sources, proxy.url, *flags, *more)]
        environment = command_environment(folder)
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    with listening(relay) as proxy:
        first = launch("--concurrency", "1")
        while not reached.wait(0.1):
            assert first.poll() is None, first.stderr.read()
        first.kill()
        first.communicate()
        killed.set()
        before = rows(folder, "SELECT id, text FROM items_revision")
        (folder / "home/drafting-replies.sqlite3").unlink()  # The record of units must suffice.
        reruns = [launch("--concurrency", "2"), launch("--concurrency", "2")]
        for rerun in reruns:
            said = rerun.communicate()[1]
            print(said)
            assert rerun.returncode == 0 or "No reply was usable" in said
        # A run with no usable reply leaves its work open, so one or two more may have some to do.
        further = 4 * any(rerun.returncode for rerun in reruns)
        assert any("no call was made" in launch().communicate()[1] for _ in range(1 + further))

    assert len(set(answered)) == len(answered) == len(proxy.bodies) - 1
    drafts = rows(folder, "SELECT id, text FROM items_revision")
    assert drafts
    assert set(before) <= set(drafts)
    assert len({text for _, text in drafts}) == len(drafts)
    recorded = rows(folder, "SELECT SUM(replies), SUM(drafts) FROM items_unit")
    assert recorded == [(len(answered), len(drafts))]
    assert rows(folder, "SELECT DISTINCT status, model FROM items_item") == [("draft", "smol")]
    return {source_in(json.loads(body)) for body in answered}


@pytest.mark.usefixtures("own_home")
def test_a_killed_run_repeats_no_finished_call(tmp_path, model_server, notes):
    flags = "--per-source", "1", "--tries", "1"
    assert len(kill_and_rerun(tmp_path, model_server, notes, *flags, after=2)) == len(NOTES)


@pytest.mark.slow
@pytest.mark.usefixtures("own_home")
def test_the_articles_become_drafts_though_the_run_is_killed(tmp_path, model_server, shared_data):
    articles = shared_data / "articles"
    # Ten items from each source, and further tries, would take a tiny model on a CPU an hour.
    flags = "--per-source", "1", "--tries", "1"
    calls = kill_and_rerun(tmp_path, model_server, articles, *flags, after=11)
    assert len(calls) == 23
    counts = [n for (n,) in rows(tmp_path, "SELECT COUNT(*) FROM items_item GROUP BY source_id")]
    print(f"{len(calls)} calls; drafts by source: {counts}")
    assert rows(tmp_path, "SELECT COUNT(DISTINCT source_id) FROM items_unit") == [(12,)]
    assert max(counts) <= 10


def test_an_estimate_stores_nothing_and_a_budget_stops_the_run(study, server, notes, capsys):
    prices = "--input-price", "1", "--output-price", "5"
    assert main(words(notes, server.url, "--estimate", *prices, model="m")) == 0
    estimate = capsys.readouterr().out
    assert estimate.startswith("40 drafts from 4 sources: 4 calls and about")
    assert "$0.01" in estimate
    assert server.bodies == list(study.sources.all()) == []
    assert main(words(notes, server.url, "--token-budget", "10", model="m")) == 1
    assert server.bodies == []
    assert "The budget has no room" in capsys.readouterr().err


def test_a_mistake_gives_one_sentence(study, notes, capsys):
    url = dead_url()
    for mistake, cause in [
        (words(notes, url), "cannot be reached"),
        (words("absent.txt", url), "absent.txt does not exist"),
        (words(notes, url, "--budget", "5"), "needs --input-price"),
    ]:
        assert main(mistake) == 1
        (said,) = capsys.readouterr().err.splitlines()
        assert cause in said


def test_a_folder_gives_its_sources_and_a_note_for_the_rest(study, tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("a.TXT", "more/b.md", "index.csv", "about.txt", "photo.jpg", ".DS_Store"):
        (tmp_path / name).write_text(f"The harbour, as told in {name}.")
    said = []
    found = command_sources.read_all(study, [str(tmp_path)], said.append)
    assert [each.title for each, _ in found] == ["a", "b"]
    for note, cause in zip(said, ["describes the folder", "no source", "format"], strict=True):
        assert cause in note
    assert len(command_sources.read_all(study, [str(tmp_path / "about.txt")], said.append)) == 1
    with pytest.raises(InputError, match="no source to draft from"):
        command_sources.read_all(study, [str(tmp_path / "index.csv")], said.append)


def test_a_url_is_fetched_under_the_usual_guard_and_only_once(study):
    with listening(None) as server:
        with pytest.raises(InputError, match="private or local address"):
            command_sources.read_all(study, [server.url], print)
        source, _ = add_source(study=study, title="Pier", text=NOTES[0], url=server.url, by=None)
        found = command_sources.read_all(study, [server.url], print)
    assert command_sources.store(study=study, found=found, topic_name="Fees")[1] == [source.pk]
