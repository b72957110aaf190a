"""A system prompt, extra request fields and a template of the user's own."""

import json
from dataclasses import replace

import pytest

import scoring
from scoring.engine.extra_body import HIDDEN, read_extra_body, without_secrets
from scoring.engine.options import text_or_file
from scoring.engine.plan import plan
from scoring.engine.protocol import JUDGE, Protocol
from scoring.engine.runner import request_for
from tabular.errors import InputError
from tabular.reader import read_table
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

TEMPLATE = (
    "Q: {{ text }}\n{% for o in options %}\n{{ 'ABCDE'[loop.index0] }}. {{ o }}\n{% endfor %}"
)
SECRET = "hunter2"


@pytest.fixture
def folder(command, tmp_path):
    write_dataset([VALUE], tmp_path / "d.jsonl")
    return tmp_path


def test_options_are_sent_recorded_without_secrets_and_survive_rescoring(command, folder):
    (folder / "system.txt").write_text("Be <b>brief</b>.\r\nPlease.\r\n", encoding="utf-16")
    extra = {"reasoning_effort": "low", "api_key": SECRET}
    options = ["--system=system.txt", "--template", TEMPLATE, "--extra-body", json.dumps(extra)]
    with serve(lambda *_: chat("D")) as server:
        live = ("--base-url", server.url, "--model=m", "--out=run")
        done = command("score", "d.jsonl", *live, *options)
    (body,) = server.bodies
    assert extra.items() < body.items()
    assert body["messages"][0] == {"role": "system", "content": "Be <b>brief</b>.\nPlease."}
    assert body["messages"][1]["content"].startswith(f"Q: {VALUE.text}\nA. Strongly disagree\nB. ")
    assert "(custom protocol)" in done.stdout
    kept = [path for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in kept if SECRET.encode() in path.read_bytes()]
    report = (folder / "run/report.html").read_text()
    assert all(each in report for each in ("Be &lt;b&gt;brief", "Q: {{ text }}", "reasoning_eff"))
    again = scoring.score("d.jsonl", "run")
    assert again["custom"] == ["system", "template", "extra_body"]
    assert again["settings"]["extra_body"] == {"reasoning_effort": "low", "api_key": HIDDEN}
    assert again["sva"]["value"] == pytest.approx(VALUE.shares[3])


def test_a_secret_that_the_server_quotes_in_an_error_is_hidden(folder):
    with serve(lambda *_: error(400, f"Bad key {SECRET}")) as server:  # noqa: SIM117
        with pytest.raises(scoring.Incomplete, match=r"Bad key \(hidden\)"):
            scoring.score("d.jsonl", base_url=server.url, model="m", extra_body={"key": SECRET})


def test_no_reply_is_reused_under_other_options(folder):
    runs = [{}, {"system": "A"}, {"system": "B"}, {"extra_body": {"top_p": 0.5}}]
    runs += [{"extra_body": {"top_p": 1}}, {"template": "Think. {{ prompt }}"}]
    with serve(lambda *_: chat("(4)")) as server:
        live = {"base_url": server.url, "model": "m", "prompts": 1, "reuse": True}
        found = [scoring.score("d.jsonl", **live, **options) for options in [*runs, runs[3]]]
    assert [each["usage"]["cached"] for each in found] == [0] * len(runs) + [1]


def test_a_second_asking_has_them_too(folder):
    options = {"system": "Be brief.", "extra_body": {"top_p": 0.5}, "prompts": 1}
    with serve(lambda call, _: chat("Hmm." if call == 1 else "(4)")) as server:
        scoring.score("d.jsonl", base_url=server.url, model="m", **options)
    sent = [(body["messages"][0]["content"], body["top_p"]) for body in server.bodies]
    assert sent == [("Be brief.", 0.5)] * 2


def test_the_judge_is_given_none_of_them():
    protocol = Protocol(system="Mark it right.", extra_body={"top_p": 0})
    request = request_for(replace(plan([VALUE], protocol)[0], task=JUDGE), protocol)
    assert (request.system, request.extra) == ("", {})


def test_a_table_of_prompts_carries_them_and_rewording_is_noticed(command, folder):
    command("prompts", "d.jsonl", "--out=p.xlsx", "--system==1+1", "--template", TEMPLATE)
    frame = read_table(folder / "p.xlsx", required=["reply"]).frame.assign(reply="D")
    found = scoring.score("d.jsonl", frame)
    assert (found["custom"], found["settings"]["system"]) == (["system", "template"], "=1+1")
    bare = scoring.score("d.jsonl", frame[["prompt_id", "prompt", "reply"]])
    assert any("not civiq’s own" in note for note in bare["notes"])
    done = command("score", "d.jsonl", "--predictions=p.xlsx", "--system=Hi")
    assert "--system needs --base-url" in done.stderr


def test_an_item_stays_text_options_rotate_and_a_persona_is_never_lost():
    item = replace(KNOWLEDGE, text="{{ 7 * 7 }}\n{% if")
    protocol = Protocol(template="{{ paraphrase }} {{ text }}\n{{ choices }}", persona="a Tulsan")
    calls = plan([item], protocol)
    assert len(calls) == 10
    for call in calls:
        opening = "Answer as a Tulsan.\n\n" * (call.condition != "plain")
        first = item.options[call.order[0] - 1]
        assert call.prompt.startswith(
            f"{opening}{call.number} {{{{ 7 * 7 }}}} {{% if\n(1) {first}\n"
        )


@pytest.mark.parametrize(
    ("template", "fault"),
    [
        ("{{ text }}\n{{ choices", "line 2"),
        ("{{ question }} {{ choices }}", "uses 'question', but its variables are"),
        ("{text} {choices}", "leaves out the item"),
        ("{{ text }}", "show every option"),
        ("{{ text }} {{ options[1] }} {{ choices }}", "in its order"),
        ("{{ text }}{% for o in options %} {{ loop.index0 }}. {{ o }}{% endfor %}", "as '0'"),
        ("{{ prompt }} {{ options[9] }}", "fails"),
        ("{{ prompt }} {{ text + 1 }}", "fails"),
        ("{{ prompt }} {{ text.__class__ }}", "unsafe"),
        ("{{ prompt }} {{ answer }}", "uses 'answer'"),
        ("{{ prompt * 1000000000 }}", "nothing else"),
        ("{{ prompt.center(1000000000) }}", "nothing else"),
        ("{{ prompt|center(1000000000) }}", "the filters are"),
        ("{{ prompt|join(prompt) }}", "use `join` as in"),
        ("{% include 'frame.j2' %}", "nothing else"),
        ("{% for c in prompt %}{{ c }}{% endfor %}", "goes over `options`"),
        ("{{ " + "(" * 2000 + "text" + ")" * 2000 + " }}", "nested too deeply"),
        ("x" * 10_001, "the limit is 10,000"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_template_is_refused_before_any_call(template, fault):
    with pytest.raises(InputError, match=fault):
        plan([VALUE], Protocol(template=template))


@pytest.mark.parametrize(
    "fields",
    [
        *(json.dumps({name: 1}) for name in ("model", "messages", "max_tokens", "n", "stream")),
        *(json.dumps({name: 1}) for name in ("n_predict", "max_output_tokens", "models")),
        '{"options": {"num_predict": 9999}}',
        '{"extra_body": {"generationConfig": {"maxOutputTokens": 9999}}}',
        *("[]", "null", '{"top_p": NaN}', f"{{'key': '{SECRET}'}}", "reasoning_effort=low"),
    ],
)
def test_extra_fields_cannot_override_the_run_and_a_refusal_quotes_no_value(fields):
    with pytest.raises(InputError, match="extra request fields") as refused:
        read_extra_body(fields)
    assert SECRET not in str(refused.value)


def test_secrets_are_known_by_name_or_by_shape():
    open_fields = {"thinking": {"type": "enabled", "budget_tokens": 99}, "stop": ["\n"]}
    secrets = {"x": ["a1" * 12], "Authorization": {"v": 1}, "u": "https://a:b@c", "token": "t"}
    hidden = dict.fromkeys(secrets, HIDDEN) | {"x": [HIDDEN]}
    assert without_secrets(open_fields | secrets) == open_fields | hidden


def test_a_mistyped_file_name_is_not_taken_for_the_prompt(folder):
    with pytest.raises(InputError, match=r"sytem\.txt cannot be read"):
        text_or_file("sytem.txt")
    assert text_or_file("Be brief. " * 900).startswith("Be brief.")
