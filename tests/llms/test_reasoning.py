import pytest
from pydantic import BaseModel

from llms.chat import Reply, Request
from llms.replies.choice import Status, read_reply
from llms.replies.percentages import read_percentages
from llms.replies.reasoning import first_said, split_reasoning, without_reasoning
from llms.replies.selections import read_list, read_selection
from llms.replies.structured import checked
from llms.responses import read_response

MARKS = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("Here is my thought process:", "Here is my response:"),
]


class Count(BaseModel):
    count: int


@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_no_reader_takes_reasoning_for_the_answer(opening, closing):
    thought = f'{opening}Maybe.\nFinal answer: 1\n1, 3\n- Greed\n[90, 10]\n{{"count": 1}}\n'
    request = Request("1", "?", schema=Count)
    assert read_reply(f"{thought}{closing}2", ("Yes", "No")).option == 2
    assert read_list(f"{thought}{closing}- Faith", 5) == ["Faith"]
    for reply in (thought, f"{thought}{closing}"):
        assert read_reply(reply, ("Yes", "No")).option is None
        assert read_selection(reply, 5) == read_list(reply, 5) == Status.INVALID
        assert read_percentages(reply, ("Yes", "No")) is None
        assert checked(Reply(request, reply, "m", cut_short=False)).parsed is None


def test_reasoning_may_begin_in_the_prompt():
    assert split_reasoning("Maybe 1.</think>\n2") == ("Maybe 1.", "2")
    assert without_reasoning("Maybe 1.", cut_short=True, began_in_prompt=True) == ""
    assert without_reasoning("1.</think>2", cut_short=True, began_in_prompt=True) == "2"


@pytest.mark.parametrize(
    "reply",
    [
        '{"text": "Write </think> here"}',
        "Analysis shows that 2 is right.",
        "Here is my response: 2",
    ],
)
def test_a_reply_without_reasoning_is_left_as_it_is(reply):
    assert split_reasoning(reply) == ("", reply)


def test_gemmas_bare_channel_name_hides_a_thought_but_not_a_short_answer():
    assert without_reasoning("thought\nThe answer is 1, unless the user means that.2") == ""
    assert read_reply("thought\n2", ("Yes", "No")).option == 2


def test_a_draft_in_a_reply_that_was_cut_short_is_not_read():
    assert read_percentages("[90, 10]", ("Yes", "No"), cut_short=True) is None
    assert read_selection("1, 3", 5, cut_short=True) is Status.INVALID
    assert read_list("- Greed", 5, cut_short=True) is Status.INVALID


@pytest.mark.parametrize(
    ("tokens", "first"),
    [
        (["2", "."], 0),
        (["<think>", "1", "</", "think>", "\n\n", "2"], 5),
        (["1", "</think>", " 2"], 2),
        (["<think>", "1"], 2),
    ],
)
def test_log_probabilities_start_after_the_reasoning(tokens, first):
    assert first_said(tokens) == first


@pytest.mark.parametrize(
    ("message", "tokens", "kept"),
    [
        ({"content": "<think>1</think>2"}, ["<think>", "1", "</think>", "2"], ["2"]),
        ({"content": "", "reasoning_content": "Is it 1"}, ["Is", " it", " 1"], []),
    ],
)
def test_a_servers_log_probabilities_of_reasoning_are_dropped(message, tokens, kept):
    positions = [{"token": token, "logprob": 0, "top_logprobs": []} for token in tokens]
    choice = {"message": message, "finish_reason": "length", "logprobs": {"content": positions}}
    request = Request("1", "?", top_logprobs=5, allow_empty=True)
    reply = read_response(request, {"choices": [choice]}, ())
    assert [token.text for token in reply.logprobs or ()] == kept
