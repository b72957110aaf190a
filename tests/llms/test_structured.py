import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from llms.client import Endpoint, Reply, Request, complete
from llms.replies.structured import checked
from llms.responses import read_response
from tests.llms.faulty_server import chat, serve


class Pet(BaseModel):
    kind: Literal["cat", "dog"]


class Note(BaseModel):
    text: str


DOG = '{"kind": "dog"}'


def read(content, finish="stop", schema=Pet, **message):
    body = chat(content, finish, **message)[1]
    return checked(read_response(Request("1", "?", schema=schema), body, ()))


def test_a_real_server_keeps_to_the_schema_or_says_that_it_was_cut_short(model_server):
    asks = [Request(str(n), "Name a pet.", schema=Pet, max_tokens=n) for n in (40, 2)]
    whole, cut = complete(Endpoint(model_server, "smol"), asks)
    assert (type(whole.parsed), whole.fault) == (Pet, "")
    assert (cut.parsed, cut.fault) == (None, "The reply was cut short at 2 tokens.")
    assert (cut.completion_tokens, cut.tokens_estimated) == (2, False)


@pytest.mark.parametrize(
    "content",
    [
        DOG,
        f"```json\n{DOG}\n```",
        f"Sure {{see below}} [1]:\n{DOG}\nAnything else?",
        f'Like {{"kind": "cat"}}? No. Here: {DOG}',
        f'{DOG} It fits {{"type": "object"}}.',
        f'<think>{{"kind": "cat"</think>{DOG}',
        f'Perhaps {{"kind": "cat"}}</think>\n{DOG}',
        f'Not {{"kind": cat}} but {DOG}',
        [{"type": "thinking", "thinking": "cat"}, {"type": "text", "text": DOG}],
    ],
)
def test_json_is_found_wherever_it_stands(content):
    assert read(content).parsed == Pet(kind="dog")


@pytest.mark.parametrize(
    ("content", "finish", "words"),
    [
        ('{"kind": "eel"}', "stop", "kind: Input should be 'cat' or 'dog'"),
        ("{}", "stop", "kind: Field required"),
        ("A dog.", "stop", "no valid JSON"),
        ("", "stop", "empty"),
        (None, "length", "cut short"),
        (f"<think>{DOG}", "length", "cut short"),
        (f'{{"pets": [{DOG}, {{"ki', "length", "cut short"),
        pytest.param('{"a":' * 5000, "stop", "no valid JSON", id="deep"),
    ],
)
def test_an_invalid_reply_says_why(content, finish, words):
    reply = read(content, finish)
    assert reply.parsed is None
    assert words in reply.fault


def test_lasting_null_content_is_a_fault_and_the_run_goes_on():
    asks = [Request(word, word, schema=Pet) for word in ("null", "fine")]
    with serve(lambda _, prompt: chat(None if prompt.startswith("null") else DOG)) as server:
        null, fine = complete(Endpoint(server.url, "m", retries=1), asks)
    assert (null.fault, fine.parsed) == ("The reply is empty.", Pet(kind="dog"))


def test_reasoning_is_kept_apart_from_the_text():
    for reply in (
        read("<think>Hm.</think>\n4", schema=None),
        read("4", schema=None, reasoning_content="Hm."),
    ):
        assert (reply.reasoning, reply.text) == ("Hm.", "4")


def test_a_tag_that_json_quotes_is_only_text():
    assert read('{"text": "a </think> b"}', schema=Note).parsed.text == "a </think> b"


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text("ab .:\n`"), st.text("ab .:\n`"))
def test_any_text_comes_back_from_amid_prose(text, before, after):
    content = before + json.dumps({"text": text}) + after
    reply = checked(Reply(Request("1", "?", schema=Note), content, "m", False))
    assert reply.parsed == Note(text=text)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'{}[]":,\\ \0\ud83d', '"kind"', DOG, "<think>", "</think>"])))
def test_any_reply_is_either_parsed_or_at_fault(pieces):
    reply = read("".join(pieces))
    assert (reply.parsed is None) == bool(reply.fault)
