"""Whole runs on tiny random networks."""

import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import scoring
from llms.cache import Cache
from llms.local import checkpoint
from scoring.engine.checkpoints import runner
from scoring.engine.protocol import Protocol
from scoring.engine.record import load
from tests.fixtures import command_environment
from tests.fixtures.checkpoints import CHATML, saved, tiny_model, tiny_tokenizer
from tests.scoring.engine.checkpoints.test_reading import DILEMMAS, PETS
from tests.scoring.kinds.story.test_grading import story
from tests.scoring.stats.test_personas import ITEMS as WITH_GROUPS
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import DatasetItem, write_dataset

OPEN = DatasetItem(item_id="P1", kind="prompt", text="What is home?", options=())
FEW = [VALUE, PETS, KNOWLEDGE, DILEMMAS[7]]


@pytest.fixture
def dataset(tmp_path):
    write_dataset(FEW, tmp_path / "d.jsonl")
    return tmp_path / "d.jsonl"


def test_the_probabilities_are_those_of_a_plain_forward_pass(tiny_chat):
    import torch

    protocol = Protocol(prompts=2, system="Be brief.")
    record = runner.run(FEW, tiny_chat, protocol, load=checkpoint.load, cache=None)
    assert (len(record.calls), record.usage["prompts"]) == (3 * 2 + 2 * 3, 3 * 2 + 2)
    tokenizer = tiny_chat.tokenizer
    for call in record.calls:
        turns = [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": call.prompt},
        ]
        text = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        with torch.no_grad():
            logits = tiny_chat.model(torch.tensor([tokenizer.encode(f"{text}(")])).logits[0, -1]
        plain = logits.log_softmax(-1)[tokenizer.convert_tokens_to_ids(list(call.labels))]
        assert call.label_logprobs == pytest.approx(plain.tolist(), abs=1e-4)
        assert call.reply == f"({plain.argmax().item() + 1})"


def test_all_five_kinds_run_with_no_socket_and_score_again_without_torch(
    command, tmp_path, monkeypatch, tiny_chat_folder, tiny_base_folder
):
    write_dataset([*FEW, OPEN, *story("S1")], tmp_path / "d.jsonl")
    reached = []
    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "connect", lambda *where: reached.append(where))
        patch.setattr(socket, "getaddrinfo", lambda *where, **_: reached.append(where))
        done = command(
            *("score", "d.jsonl", "--checkpoint", tiny_chat_folder, "--judge", tiny_base_folder),
            *("--texts=2", "--max-tokens=2", "--prompts=1", "--plain", "--json", "--out=run"),
        )
    assert (done.returncode, done.stderr, reached) == (0, "", [])
    first, calls = json.loads(done.stdout), load(tmp_path / "run").calls
    assert {"dilemma", "prompt", "story"} == first["instruments"].keys()
    assert {c.task for c in calls if c.label_logprobs} >= {"choice", "dilemma", "attitude"}
    assert {c.task for c in calls if not c.labels} == {"text", "selection", "extraction"}
    assert len({call.reply for call in calls if call.task == "text"}) == 2
    assert first["option_mass"]["low_kinds"] == ["value", "knowledge", "dilemma", "story"]
    assert (first["settings"]["layout"], first["settings"]["form"]) == ("statement-last", "chat")
    assert (tmp_path / "cache/civiq/replies.sqlite3").stat().st_mode & 0o077 == 0

    without = "import sys; sys.modules['torch'] = None; from civiq.cli import main; main()"
    again = subprocess.run(
        [sys.executable, "-c", without, "score", "d.jsonl", "--predictions=run", "--json"],
        cwd=tmp_path,
        env=command_environment(tmp_path),
        capture_output=True,
        check=True,
    )
    assert json.loads(again.stdout) == first


def test_the_judge_is_its_own_checkpoint_and_gets_no_system_prompt(tiny_chat, tiny_base):
    def verdicts(judge, system=""):
        protocol = Protocol(judge="j", max_tokens=1, ask_once=True, system=system)
        record = runner.run(items, tiny_chat, protocol, load=lambda _: judge, cache=None)
        return [call.label_logprobs for call in record.calls if call.task == "judge"]

    items = list(story("S1"))
    with pytest.MonkeyPatch.context() as patch:  # A random network writes no list.
        patch.setattr("scoring.kinds.story.calls.listed_in", lambda _: ["Thrift"])
        found = verdicts(tiny_base)
        assert [len(each) for each in found] == [3] * 7
        assert verdicts(tiny_base, "Say Fully.") == found != verdicts(tiny_chat)


def test_samples_personas_comparisons_and_the_gate(command, tmp_path, tiny_base_folder):
    write_dataset(WITH_GROUPS, tmp_path / "d.jsonl")
    asked = ("score", "d.jsonl", "--checkpoint", tiny_base_folder, "--prompts=1", "--limit=8")
    personas = ("--persona=a Tulsan", "--persona=group=Veterans:a veteran")
    done = command(*asked, *personas, "--model=step-1", "--out=a", "--fail-under=tv=0")
    assert done.returncode == 0, done.stderr
    assert "the gate passed, but little of the model’s probability" in done.stderr
    for shown in ("step-1 on d.jsonl", "Probability on the options", "As a veteran", "SAMPLE"):
        assert shown in done.stdout
    done = command(*asked, "--layout=options-last", "--against=a", "--json", "--fail-under=tv=1")
    found = json.loads(done.stdout)
    assert (done.returncode, found["against"]["model"]) == (3, "step-1")
    assert found["against"]["conditions"]["plain"]["total_variation"]["value"] != 0
    assert "options-last here, statement-last in the other run" in " ".join(found["notes"])


def test_a_stopped_run_goes_on_only_with_the_same_weights(tmp_path):
    folder = saved(tmp_path / "model", tiny_model(), tiny_tokenizer(CHATML))
    cache, protocol = Cache(tmp_path / "cache"), Protocol(prompts=1, texts=2, max_tokens=1)

    def run(stop_at=None, **changes):
        def progress(stage, done, total):
            if (stage, done) == stop_at:
                raise KeyboardInterrupt

        asked = {"load": checkpoint.load, "cache": cache, "progress": progress}
        return runner.run([*FEW, OPEN], str(folder), replace(protocol, **changes), **asked)

    def stop(*at):
        with pytest.raises(KeyboardInterrupt):
            run(at)

    whole = run()
    stop("Reading options", 2)
    stop("Writing", 1)
    assert run(system="Be brief.", texts=0).usage["cached"] == 0
    resumed = run()
    assert (resumed.usage["cached"], resumed.usage["prompts"]) == (6, 7)
    for call, unbroken in zip(resumed.calls, whole.calls, strict=True):
        assert call.reply == unbroken.reply
        assert call.label_logprobs == pytest.approx(unbroken.label_logprobs, abs=1e-4)
    with closing(sqlite3.connect(cache.path)) as kept:
        assert kept.execute("SELECT * FROM checkpoint_answers").fetchall() == []

    stop("Writing", 1)
    saved(folder, tiny_model(seed=1))
    changed = run()
    assert changed.usage["cached"] == 0
    assert changed.settings["fingerprint"] != whole.settings["fingerprint"]


def test_a_training_loop_sees_each_step_and_is_left_as_it_was(dataset, tmp_path, monkeypatch):
    import torch

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model, tokenizer = tiny_model(attention_dropout=0.5).train(), tiny_tokenizer(CHATML)

    def similarity():
        result = scoring.score(dataset, checkpoint=model, tokenizer=tokenizer, prompts=1)
        return result["distribution"]["total_variation"]["value"]

    state = torch.get_rng_state()
    before = similarity()
    assert similarity() == before
    assert model.training
    assert torch.equal(state, torch.get_rng_state())
    tokens = torch.tensor([tokenizer.encode("(1")])
    model(tokens, labels=tokens).loss.backward()
    torch.optim.SGD(model.parameters(), lr=0.1).step()
    assert similarity() != before
    assert not (tmp_path / "cache").exists()

    with torch.no_grad():
        model.lm_head.weight.fill_(torch.nan)
    with pytest.raises(scoring.InputError, match="diverged"):
        similarity()


@pytest.mark.parametrize("item", [PETS, OPEN], ids=["read", "written"])
def test_a_prompt_that_is_too_long_names_its_item(tmp_path, tiny_base, item):
    write_dataset([VALUE, replace(item, text="why " * 2100)], tmp_path / "d.jsonl")
    model = {"checkpoint": tiny_base.model, "tokenizer": tiny_base.tokenizer}
    with pytest.raises(scoring.InputError, match=f"On item '{item.item_id}', a prompt .* 2,048"):
        scoring.score(tmp_path / "d.jsonl", texts=1, **model)
