import asyncio
import threading
import time

import pytest

from llms.client import Endpoint, Request, complete
from llms.errors import ModelError
from tests.llms.faulty_server import chat, dead_url, error, serve


def requests(count):
    return [Request(str(n), f"Say {n}.", max_tokens=3) for n in range(count)]


def texts(url, count=1, model="m", **settings):
    replies = complete(Endpoint(url, model, **settings), requests(count))
    return {reply.request.id: reply.text for reply in replies}


def test_a_real_server_replies_to_every_request(model_server):
    replies = list(complete(Endpoint(model_server, "smol"), requests(3)))
    assert sorted(reply.request.id for reply in replies) == ["0", "1", "2"]
    assert all(reply.text and reply.model == "smol" for reply in replies)


def test_a_real_server_that_answers_to_any_name_is_caught(model_server):
    with pytest.raises(ModelError, match="has no model 'large', only 'smol'"):
        texts(model_server, model="large")


def test_a_wrong_path_on_a_real_server_is_named(model_server):
    with pytest.raises(ModelError, match="usually ends in /v1"):
        texts(model_server + "/wrong", model="smol")


def test_https_to_a_plain_server_is_named():
    with serve(None) as server, pytest.raises(ModelError, match="does not speak https"):
        texts(server.url.replace("http", "https"))


def test_a_dead_server_is_not_retried():
    with pytest.raises(ModelError, match=r"cannot be reached\.$"):
        texts(dead_url())


@pytest.mark.parametrize(
    "fault", [error(429), error(500), (502, "<html>"), chat(None), (200, {"choices": []}), None]
)
def test_a_passing_fault_is_retried_and_never_handed_over(fault):
    with serve(lambda call, prompt: fault if call in (1, 3, 4) else chat(prompt)) as server:
        assert texts(server.url, 3) == {"0": "Say 0.", "1": "Say 1.", "2": "Say 2."}


@pytest.mark.parametrize(
    ("fault", "words", "calls"),
    [
        (error(500, "out of\nmemory"), r"HTTP 500: out of memory\), after 3 tries", 3),
        (chat(None), "no content, after 3 tries", 3),
        (None, "dropped the connection", 3),
        (chat(None, "length"), "used all 3 tokens", 1),
        (error(401), "wants a key", 1),
        (error(404, "The model `m` does not exist"), "does not serve the model 'm'", 1),
        (error(429, "No credit", code="insufficient_quota"), "No credit", 1),
        ((422, {"detail": "Too long"}), "HTTP 422: Too long", 1),
        ((400, "Plain words"), "HTTP 400: Plain words", 1),
        ((307, ""), "redirects", 1),
        ((200, "<html>"), "no JSON", 1),
    ],
)
def test_a_lasting_fault_ends_the_run_with_its_cause(fault, words, calls):
    with serve(lambda *_: fault) as server, pytest.raises(ModelError, match=words):
        texts(server.url, 20, retries=2)
    assert len(server.seen) == calls


def test_a_silent_server_times_out():
    with serve(lambda *_: time.sleep(1)) as server, pytest.raises(ModelError, match="no reply"):
        texts(server.url, timeout=0.1, retries=0)


def test_a_refusal_in_its_own_field_is_the_reply():
    with serve(lambda *_: chat(None, refusal="I can't help.")) as server:
        assert texts(server.url) == {"0": "I can't help."}


def test_requests_run_together_up_to_the_limit_and_are_drawn_lazily():
    three_at_once = threading.Barrier(3, timeout=10)

    def respond(call, prompt):
        if call > 1:
            three_at_once.wait()
        return chat(prompt)

    drawn = []
    with serve(respond) as server:
        waiting = (drawn.append(request) or request for request in requests(10))
        replies = complete(Endpoint(server.url, "m", concurrency=3, retries=0), waiting)
        in_flight = [len(drawn) - handed for handed, _ in enumerate(replies)]
    assert (len(in_flight), max(in_flight)) == (10, 3)


def test_the_caller_runs_outside_the_event_loop_and_may_stop_early():
    with serve(lambda _, prompt: chat(prompt)) as server:
        replies = complete(Endpoint(server.url, "m", concurrency=2), requests(50))
        next(replies), next(replies)
        with pytest.raises(RuntimeError, match="no running event loop"):
            asyncio.get_running_loop()
        replies.close()
    assert len(server.seen) <= 3


@pytest.mark.parametrize(("variable", "sent"), [(None, None), ("OUR_KEY", "Bearer named")])
def test_only_the_named_key_is_sent(monkeypatch, variable, sent):
    monkeypatch.setenv("OUR_KEY", "named")
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Api-Key: ambient")
    with serve(lambda *_: chat("1")) as server:
        texts(server.url, api_key_env=variable)
    assert server.seen[0]["Authorization"] == sent
    assert "ambient" not in str(server.seen[0])


def test_a_proxy_in_the_environment_is_used_but_no_password_from_netrc(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login ambient password ambient")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with serve(lambda *_: chat("direct")) as server, serve(lambda *_: chat("proxied")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for exempt, text in [("other.invalid", "proxied"), ("127.0.0.1", "direct")]:
            monkeypatch.setenv("no_proxy", exempt)
            assert texts(server.url) == {"0": text}
    assert [seen["Authorization"] for seen in proxy.seen + server.seen] == [None, None]


def test_a_refused_key_is_not_printed(monkeypatch):
    monkeypatch.setenv("OUR_KEY", "sk-secret")
    with (
        serve(lambda *_: error(401, "Bad key sk-secret")) as server,
        pytest.raises(ModelError, match=r"refused the key in OUR_KEY \(HTTP 401: Bad key \[key\]"),
    ):
        texts(server.url, api_key_env="OUR_KEY")


@pytest.mark.parametrize(("given", "shown"), [("NO_SUCH_KEY", True), ("sk-pasted", False)])
def test_an_unset_variable_is_named_unless_it_looks_like_a_key(given, shown):
    with pytest.raises(ModelError, match="is not set") as raised:
        texts(dead_url(), api_key_env=given)
    assert (given in str(raised.value)) == shown


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://a:b@c/v1", "http://c:port/"])
def test_a_malformed_base_url_is_refused(url):
    with pytest.raises(ModelError, match="must look like"):
        Endpoint(url, "m")
