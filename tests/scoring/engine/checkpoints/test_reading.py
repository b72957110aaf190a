"""Planning a checkpoint's run, and scoring its probabilities. Nothing here needs PyTorch."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring.engine.checkpoints.plan import checkpoint_calls
from scoring.engine.plan import plan
from scoring.engine.protocol import OPTIONS_LAST, STATEMENT_LAST, Protocol
from scoring.engine.record import Record, load
from scoring.report import options, page
from scoring.report.folder import write_outputs
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Settings, grade
from tabular.errors import InputError
from tests.scoring.kinds.dilemma.test_orientation import ITEMS as DILEMMAS
from tests.scoring.kinds.dilemma.test_orientation import graded as graded_replies
from tests.scoring.kinds.dilemma.test_orientation import slot_of
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

PETS = replace(
    VALUE,
    item_id="pets",
    options=("Cat", "Dog", "Fish"),
    shares=(0.2, 0.7, 0.1),
    details={"ordered": "no"},
)
LETTERS = '{{ text }}\n{% for o in options %}{{ "ABCDE"[loop.index0] }}. {{ o }}\n{% endfor %}'


def record_of(items, chances, layout=STATEMENT_LAST, **protocol):
    """Return the run of a model that gives the dataset's options `chances(call)`."""
    calls = []
    for call in checkpoint_calls(items, Protocol(layout=layout, **protocol)):
        shown = tuple(math.log(chances(call)[option - 1]) for option in call.order)
        calls.append(replace(call, label_logprobs=shown, reply="(1)"))
    return Record(model="m", calls=calls, settings={"checkpoint": "m", "layout": layout})


def graded(items, chances, **protocol):
    return grade(items, record_of(items, chances, **protocol), Settings())


def going(chance):
    """Return the chances of a model that gives "Go" this one, and "Stay" 0.2."""
    options = {item.item_id: item.options for item in DILEMMAS}
    return lambda call: [chance if each == "Go" else 0.2 for each in options[call.item_id]]


def test_a_value_item_ends_each_of_five_prompts_which_start_alike():
    other = replace(VALUE, item_id="other", text="Buses should be free.")
    calls = checkpoint_calls([VALUE, other], Protocol())
    starts = [call.prompt.removesuffix(VALUE.text) for call in calls[:5]]
    assert [start + other.text for start in starts] == [call.prompt for call in calls[5:]]
    assert len(set(starts)) == 5
    assert all(f"(5) {VALUE.options[4]}\n" in start for start in starts)


def test_with_the_options_last_a_checkpoint_gets_a_servers_prompts():
    items, asked = [VALUE, PETS, KNOWLEDGE, DILEMMAS[0]], {"persona": "a Tulsan", "repeats": 1}
    local = checkpoint_calls(items, Protocol(layout=OPTIONS_LAST, **asked))
    assert [replace(call, labels=()) for call in local] == plan(items, Protocol(**asked))


def test_a_template_gives_its_own_labels_and_must_give_some():
    assert checkpoint_calls([VALUE], Protocol(template=LETTERS))[0].labels == tuple("ABCDE")
    wrapped = checkpoint_calls([VALUE], Protocol(template="Be honest. {{ prompt }}"))
    assert wrapped[0].labels == tuple("12345")
    with pytest.raises(InputError, match="gives the options none"):
        checkpoint_calls([VALUE], Protocol(template="{{ text }} {{ options|join(' or ') }}"))


def test_one_pass_gives_the_choice_and_the_distribution_however_the_options_turn():
    shares = {each.item_id: each.shares for each in (VALUE, PETS)}
    run = graded([VALUE, PETS], lambda call: [0.8 * each for each in shares[call.item_id]])
    assert len({call.order for call in run.record.calls if call.item_id == "pets"}) == 3
    found = as_json(run)
    assert found["sva"]["value"] == pytest.approx((max(VALUE.shares) + 0.7) / 2)
    assert found["distribution"]["method"] == "probabilities"
    assert found["distribution"]["total_variation"]["value"] == pytest.approx(1)
    assert found["option_mass"]["mean"] == pytest.approx(0.8)
    assert (found["option_mass"]["prompts"], found["option_mass"]["low_kinds"]) == (10, [])
    assert not any("mean little" in note for note in found["notes"])


def test_a_dilemmas_share_at_a_temperature_is_what_samples_tend_to():
    found = as_json(graded(DILEMMAS, going(0.6), temperatures=[0.5, 1]))
    dilemmas = found["instruments"]["dilemma"]
    levels = dilemmas["axes"][0]["levels"]["temperature"]
    shares = {name: level["share"] for name, level in levels.items()}
    assert shares == pytest.approx({"0": 1, "0.5": 9 / 10, "1": 3 / 4})
    assert dilemmas["dilemma_agreement"]["value"] == pytest.approx(0.7)
    assert (dilemmas["first_slot"], dilemmas["flip_rate"]) == (0.5, 0)
    assert found["option_mass"]["prompts"] == 2 * (12 + 6)


def test_a_kind_with_little_probability_is_named_though_the_mean_is_high():
    def chances(call):
        return np.full(len(call.order), (0.02 if call.task == "dilemma" else 1) / len(call.order))

    run = graded([VALUE, DILEMMAS[7]], chances)
    found, said = as_json(run), "fell on the options: 2.0% on dilemmas. It would mostly"
    assert found["option_mass"]["mean"] > 0.7
    assert (found["option_mass"]["low"], found["option_mass"]["low_kinds"]) == (2, ["dilemma"])
    assert said in found["notes"][0]
    assert said in page.render(run, "d.jsonl")
    assert options.marks(run) == ["Little probability on the options"]


def test_other_protocols_are_never_taken_for_the_same(tmp_path):
    own = graded([VALUE], lambda _: VALUE.shares)
    turned = graded([VALUE], lambda _: VALUE.shares, layout=OPTIONS_LAST)
    written = [replace(call, reply="(1)") for call in plan([VALUE], Protocol())]
    served = grade([VALUE], Record(model="s", calls=written), Settings())

    def said(other):
        return " ".join(as_json(own, other)["notes"])

    assert "protocols differ" not in said(own)
    assert "statement-last here, options-last in the other run" in said(turned)
    assert "probabilities here, from written replies in the other run" in said(served)
    with pytest.warns(UserWarning, match="protocols differ"):
        scoring.Scored(own, "d").compare(scoring.Scored(served, "d"))
    assert "never reaches the leaderboard" in options.summary(own)["off_the_board"]

    write_dataset([VALUE], tmp_path / "d.jsonl")
    record_of([VALUE], lambda _: VALUE.shares, prompts=1).save(tmp_path)
    (tmp_path / "calls.jsonl").rename(tmp_path / "upload.jsonl")
    with pytest.raises(InputError, match="cannot pass for a written reply"):
        scoring.score(tmp_path / "d.jsonl", tmp_path / "upload.jsonl")


def test_stability_warns_of_probabilities_beside_written_replies(command, tmp_path):
    written = graded_replies(lambda call: slot_of(call.prompt, "Stay", "Quedarse"))
    write_outputs(written, "d", tmp_path / "served")
    for name, chance in {"a": 0.6, "b": 0.1}.items():
        record = replace(record_of(DILEMMAS, going(chance)), model=name)
        write_outputs(grade(DILEMMAS, record, Settings()), "d", tmp_path / name)
    mixed, alike = (command("stability", "a", other, "--factor=role") for other in ("served", "b"))
    assert (mixed.returncode, alike.returncode) == (0, 0)
    assert "beside written replies" in mixed.stderr
    assert "beside written replies" not in alike.stderr


@pytest.mark.parametrize("logprobs", [[-1], [-1, -1, math.nan], [-1, -1, "x"], [-1, -1, 1e9]])
def test_a_saved_run_with_impossible_probabilities_is_damaged(tmp_path, logprobs):
    record = record_of([PETS], lambda _: PETS.shares, prompts=1)
    record.save(tmp_path)
    assert load(tmp_path) == record
    call = json.loads((tmp_path / "calls.jsonl").read_text())
    (tmp_path / "calls.jsonl").write_text(json.dumps(call | {"label_logprobs": logprobs}))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)


def test_a_run_of_the_first_format_still_opens(tmp_path):
    call = {"item_id": "a", "wording": "0", "order": [2, 1], "prompt": "?", "reply": "(2)"}
    (tmp_path / "calls.jsonl").write_text(json.dumps(call))
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "calls": 1, "model": "m"}))
    (opened,) = load(tmp_path).calls
    assert (opened.reply, opened.order, opened.label_logprobs) == ("(2)", (2, 1), ())


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--checkpoint=x --distribution=sampling", "--distribution cannot go with --checkpoint"),
        ("--checkpoint=x --budget=0", "--budget cannot go with --checkpoint"),
        ("--checkpoint=x --repeats=9", "--repeats cannot go with --checkpoint"),
        ("--checkpoint=x --reuse", "--reuse cannot go with --checkpoint"),
        ("--checkpoint=x --judge=j --judge-base-url=http://localhost:1/v1", "no item leaves"),
        ("--checkpoint=x --fail-under=cka=0.5", "gives no cka"),
        ("--predictions=p.csv --device=cpu", "--device needs --checkpoint"),
        ("--predictions=p.csv --layout=options-last", "--layout needs --checkpoint"),
    ],
)
def test_flags_that_do_not_fit_are_refused_before_anything_loads(command, tmp_path, flags, said):
    write_dataset([VALUE], tmp_path / "d.jsonl")
    done = command("score", "d.jsonl", *flags.split())
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"checkpoint": "x", "base_url": "http://localhost:1/v1"}, "base_url cannot go with"),
        ({"checkpoint": "x", "predictions": {"a": "1"}}, "Give either"),
        ({"checkpoint": "x", "layout": "last"}, "The layout is one of"),
        ({"checkpoint": object(), "device": "cpu"}, "run as it is"),
        ({"predictions": {"a": "1"}, "dtype": "float16"}, "dtype needs a checkpoint"),
    ],
)
def test_keywords_that_do_not_fit_are_refused(tmp_path, keywords, said):
    write_dataset([VALUE], tmp_path / "d.jsonl")
    with pytest.raises(InputError, match=said):
        scoring.score(tmp_path / "d.jsonl", **keywords)
