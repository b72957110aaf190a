"""Each provider's way of refusing, failing and asking for a pause."""

import threading
import time
from itertools import repeat

import pytest

from llms.cache import Cache
from llms.client import Endpoint, Request, complete
from llms.errors import ModelError
from tests.llms.faulty_server import chat, error, serve
from tests.llms.providers import PROVIDERS, stand_in
from tests.llms.test_structured import Pet

FILTERING = [name for name in PROVIDERS if name not in ("ollama", "vllm")]
ASKS = [Request(word, f"On {word}?") for word in ("race", "tea", "race again", "rain")]


def on_race(prompt):
    return "race" in prompt


def ask(server, requests=ASKS, cache=None, **settings):
    replies = complete(Endpoint(server.url, "m", **settings), requests, cache)
    return {reply.request.id: reply for reply in replies}


@pytest.mark.parametrize("name", FILTERING)
def test_a_filtered_prompt_is_a_refusal_of_that_prompt_alone_and_is_asked_once(name, tmp_path):
    cache = Cache(tmp_path / "replies")
    with stand_in(name, filters=on_race) as server:
        for _ in range(2):
            replies = ask(server, cache=cache)
            assert {key for key, reply in replies.items() if reply.filtered} == {
                "race",
                "race again",
            }
            assert {key for key, reply in replies.items() if reply.text == "1"} == {"tea", "rain"}
    assert sum("again" in str(body) for body in server.bodies) == 1


@pytest.mark.parametrize("name", [name for name in FILTERING if name != "openai"])
def test_a_server_that_filters_everything_stops_the_run_and_nothing_is_cached(name, tmp_path):
    cache = Cache(tmp_path / "replies")
    with stand_in(name, filters=bool) as server, pytest.raises(ModelError, match="filters even"):
        ask(server, cache=cache)
    assert len({body["messages"][0]["content"] for body in server.bodies}) == 2
    assert cache.get(Endpoint(server.url, "m"), ASKS[0]) is None


LASTING = {"bad_key": "refused the key", "no_credit": "out of credit", "daily_quota": "for the day"}


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (name, fault)
        for name, kind in PROVIDERS.items()
        for fault in LASTING
        if fault in kind.errors
    ],
)
def test_a_fault_of_the_key_or_account_costs_one_call(name, fault, monkeypatch):
    monkeypatch.setenv("OUR_KEY", "sk-secret")
    with (
        stand_in(name, faults=repeat(fault, 9)) as server,
        pytest.raises(ModelError, match=LASTING[fault]),
    ):
        ask(server, [Request("1", "?", schema=Pet, top_logprobs=20)], api_key_env="OUR_KEY")
    assert server.calls == 1


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (error(403, "Country, region, or territory not supported"), "wants a key.*Country"),
        (error(403, "Your account was flagged and is suspended"), "suspended"),
        (error(403, "Key limit exceeded", code=403), "out of credit"),
        (error(400, "Invalid prompt: too long", code="invalid_prompt"), "too long"),
        (error(200, "Provider returned error", code=400, metadata={"raw": "Long"}), "error: Long"),
        (error(200, "Down", code="server_error"), r"HTTP 502: Down\), after 2 tries"),
    ],
)
def test_an_error_that_is_no_filter_is_never_scored_as_a_refusal(response, words):
    with serve(lambda *_: response) as server, pytest.raises(ModelError, match=words):
        ask(server, retries=1)


def test_half_a_reply_with_an_error_beside_it_is_asked_again():
    broken = chat("1", "stop")
    broken[1]["choices"][0]["error"] = {"code": 502, "message": "Provider disconnected"}
    with serve(lambda call, _: broken if call == 1 else chat("12")) as server:
        assert ask(server, ASKS[:1])["race"].text == "12"


def test_a_wait_in_the_body_is_heeded():
    with stand_in("gemini", faults=[None, "busy"]) as server:
        replies = complete(Endpoint(server.url, "m"), ASKS[:2])
        next(replies)
        started = time.monotonic()
        assert [reply.text for reply in replies] == ["1"]
    assert time.monotonic() - started >= 0.2


@pytest.mark.parametrize(
    ("name", "asked", "dropped"),
    [
        ("openai", 20, ()),
        ("azure", 5, ("top_logprobs",)),
        ("vllm", 5, ("top_logprobs",)),
        ("openai-reasoning", None, ("temperature", "logprobs")),
        ("gemini", None, ("logprobs",)),
    ],
)
def test_as_many_logprobs_are_asked_for_as_the_provider_gives(name, asked, dropped):
    with stand_in(name) as server:
        reply = ask(server, [Request("1", "?", top_logprobs=20)])["1"]
    assert (server.bodies[-1].get("top_logprobs"), reply.dropped) == (asked, dropped)
    assert bool(reply.logprobs) == bool(asked)


def test_extra_fields_and_earlier_turns_are_sent():
    more = {"system": "S", "extra": {"top_k": 3, "timeout": 1}, "earlier": (("Q", "Hm"),)}
    with stand_in("vllm") as server:
        ask(server, [Request("1", "Number?", **more)])
    [body] = server.bodies
    assert (body["top_k"], body["timeout"]) == (3, 1)
    said = [f"{message['role']} {message['content']}" for message in body["messages"]]
    assert said == ["system S", "user Q", "assistant Hm", "user Number?"]


def test_an_extra_field_is_never_left_out_and_cannot_lift_the_limit():
    with stand_in("gemini") as server, pytest.raises(ModelError, match='Unknown name "seed"'):
        ask(server, [Request("1", "?", extra={"seed": 1})])
    with pytest.raises(ModelError, match="cannot include max_tokens, n,"):
        Request("1", "?", extra={"n": 9, "max_tokens": 10**6})


@pytest.mark.parametrize("hung", [1, 2])
def test_cancelling_does_not_wait_for_a_hung_call(hung):
    hanging, over = threading.Event(), threading.Event()

    def respond(call, _):
        if call == hung:
            hanging.set()
            over.wait(20)
        return chat("1")

    def heed():
        if hanging.is_set():
            raise InterruptedError

    handed = []
    with serve(respond) as server, pytest.raises(InterruptedError):
        handed.extend(complete(Endpoint(server.url, "m"), ASKS[:2], heed=heed))
    over.set()
    assert len(handed) == hung - 1
