import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from civiq.cli import main
from llms.cache import Cache
from llms.client import Endpoint, Reply, Request, complete
from llms.errors import ModelError
from tests.llms.faulty_server import chat, error, serve
from tests.llms.test_structured import Note, Pet
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

HERE = Endpoint("http://localhost/v1", "m")
ASK = Request("1", "A pet?", schema=Pet)
RUN = """
import sys
from llms.cache import Cache
from llms.client import Endpoint, Request, complete
asks = [Request(str(n), str(n)) for n in range(8)]
list(complete(Endpoint(sys.argv[1], "m", concurrency=1), asks, Cache(sys.argv[2])))
"""
WRITE = """
import sys
from llms.cache import Cache
from llms.client import Endpoint, Reply, Request
cache, endpoint = Cache(sys.argv[1]), Endpoint("http://localhost/v1", "m")
for n in range(30):
    cache.put(endpoint, Reply(Request("", f"{sys.argv[2]}{n}"), "x", "m", False))
"""


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "new" / "replies.sqlite3")


def test_a_real_reply_comes_back_whole_without_the_key(model_server, cache, monkeypatch):
    monkeypatch.setenv("OUR_KEY", "sk-secret")
    endpoint = Endpoint(model_server, "smol", "OUR_KEY")
    ask = replace(ASK, top_logprobs=2, max_tokens=30)
    [fresh] = complete(endpoint, [ask], cache)
    monkeypatch.delenv("OUR_KEY")
    assert list(complete(endpoint, [ask], cache)) == [replace(fresh, cached=True)]
    assert (fresh.cached, type(fresh.parsed)) == (False, Pet)
    assert b"sk-secret" not in cache.path.read_bytes()


def test_a_reply_of_the_wrong_model_is_not_kept(model_server, cache):
    endpoint, ask = Endpoint(model_server, "large"), Request("1", "Hi", max_tokens=1)
    with pytest.raises(ModelError, match="has no model"):
        list(complete(endpoint, [ask], cache))
    assert cache.get(endpoint, ask) is None


def test_everything_that_is_sent_tells_requests_apart(cache):
    cache.put(HERE, Reply(ASK, "", "m", False))
    changes = {"prompt": "?", "temperature": 1, "max_tokens": 9, "system": "?", "schema": Note}
    for name, other in (changes | {"top_logprobs": 1, "seed": 0}).items():
        assert cache.get(HERE, replace(ASK, **{name: other})) is None, name
    assert cache.get(replace(HERE, model="n"), ASK) is None
    assert cache.get(replace(HERE, base_url="http://localhost/v2"), ASK) is None
    assert cache.get(replace(HERE, concurrency=1), replace(ASK, id="2")).request.id == "2"


def test_unseeded_samples_of_one_prompt_stay_apart(cache):
    sample = replace(ASK, temperature=1.0)
    cache.put(HERE, Reply(sample, "", "m", False))
    assert cache.get(HERE, sample).cached
    assert cache.get(HERE, replace(sample, id="2")) is None


def test_a_killed_run_repeats_no_finished_call(cache):
    in_fifth, killed = threading.Event(), threading.Event()

    def respond(call, prompt):
        if call == 5:
            in_fifth.set()
            killed.wait(60)
        return chat(prompt)

    with serve(respond) as server:
        with subprocess.Popen([sys.executable, "-c", RUN, server.url, cache.path]) as process:
            in_fifth.wait(60)
            process.kill()
        killed.set()
        asks = [Request(str(n), str(n)) for n in range(8)]
        replies = list(complete(Endpoint(server.url, "m"), asks, cache))
    assert sorted(body["messages"][0]["content"] for body in server.bodies) == list("012344567")
    assert sorted(reply.text for reply in replies) == list("01234567")


def test_processes_share_one_new_file(tmp_path):
    path = tmp_path / "shared.sqlite3"
    writers = [subprocess.Popen([sys.executable, "-c", WRITE, path, name]) for name in "abc"]
    assert [writer.wait(120) for writer in writers] == [0, 0, 0]
    cache = Cache(path)
    assert all(cache.get(HERE, Request("", f"{name}{n}")) for name in "abc" for n in range(30))


def test_a_run_in_progress_shares_each_reply_and_keeps_its_files_private(cache):
    with cache.opened() as run:
        run.put(HERE, Reply(ASK, "first", "m", False))
        assert cache.get(HERE, ASK).text == "first"
        cache.put(HERE, Reply(ASK, "second", "m", False))
        assert run.get(HERE, ASK).text == "second"
        assert {path.stat().st_mode & 0o777 for path in cache.path.parent.iterdir()} == {0o600}
    assert list(cache.path.parent.iterdir()) == [cache.path]


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "bad").write_text("not a database")
    with pytest.raises(ModelError, match=r"bad cannot be used .* delete it"):
        Cache(tmp_path / "bad").get(HERE, ASK)


def test_score_resumes_a_failed_run_unless_told_not_to(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write_dataset([VALUE, KNOWLEDGE], tmp_path / "d.jsonl")
    with serve(lambda call, _: error(500) if call == 2 else chat("(2)")) as server:
        score = ["score", "d.jsonl", "--base-url", server.url, "--model=m", "--retries=0"]
        score += ["--prompts=1"]
        assert [main(score), main(score)] == [1, 0]
        assert "Its replies are cached" in capsys.readouterr().err
        assert len(server.seen) == 4  # The one kept reply is asked for again, as a test.
        assert main([*score, "--no-cache"]) == 0
        assert len(server.seen) == 6
