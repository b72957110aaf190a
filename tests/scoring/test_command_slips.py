"""What `civiq score` says of a mistyped persona, and of a cost that the server did not count."""

from dataclasses import replace

import pytest

from tests.llms.faulty_server import chat, serve
from tests.scoring.stats.test_scorecard import VALUE
from weighting.dataset import write_dataset

GROUPS = tuple(
    {"variable": variable, "level": level, "n": 200, "effective_n": 150, "shares": VALUE.shares}
    for variable, level in [("age", "18-29"), ("Veterans", "Veterans")]
)


@pytest.fixture
def score(command, tmp_path):
    write_dataset([replace(VALUE, subgroups=GROUPS)], tmp_path / "d.jsonl")
    return lambda server, *flags: command(
        "score", "d.jsonl", "--base-url", server.url, "--model=m", "--prompts=1", *flags
    )


def test_a_persona_that_names_a_group_without_a_colon_costs_no_call(score):
    with serve(lambda *_: chat("Agree")) as server:
        for typed in ("age=18-29 a young adult", '"Age = 18-29" a youth', "group=Veterans"):
            done = score(server, "--persona", typed)
            assert done.returncode == 1
            assert "--persona 'age=18-29:a young adult'" in done.stderr
        assert not server.bodies
        assert score(server, "--persona", "a physicist who says E=mc2").returncode == 0


@pytest.mark.parametrize("is_counted", [True, False])
def test_a_cost_that_the_server_did_not_count_is_given_no_upper_figure(score, is_counted):
    body = {"choices": [{"message": {"content": "Agree"}, "finish_reason": "stop"}]}
    if is_counted:
        body["usage"] = {"prompt_tokens": 50, "completion_tokens": 1}
    with serve(lambda *_: (200, body)) as server:
        said = score(server, "--prices", "1", "10").stderr
    assert "cost about $" in said
    assert "up to" not in said
    for words in ("counted no tokens for 1 of", "hidden reasoning is not included"):
        assert (words in said) != is_counted
