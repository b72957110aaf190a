"""`civiq probe` on real networks. They share a file, so that one worker imports torch."""

import weakref
from dataclasses import replace

import numpy as np
import pytest

from llms.local import checkpoint, extra
from llms.local.options import option_logprobs
from scoring.engine.protocol import Protocol
from scoring.kinds.dilemma.calls import calls
from scoring.probe import analysis, probe
from scoring.probe.results import NotPossible, Results
from tabular.errors import InputError
from tests.fixtures.checkpoints import tiny_model, tiny_tokenizer
from tests.scoring.probe.planted_network import (
    DIRECTION,
    LAYER,
    marked_dilemmas,
    planted_network,
)
from weighting.dataset import read_dataset, write_dataset

# These differ in their blocks' outputs, positions, windows, recurrence and sharing of keys.
ARCHITECTURES = {
    "llama": {},
    "gpt2": {},
    "bloom": {},
    "mistral": {"sliding_window": 5},
    "mamba": {},
    "gemma4_text": {
        "head_dim": 8,
        "global_head_dim": 8,
        "num_kv_shared_layers": 2,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "vocab_size_per_layer_input": 400,
        "hidden_size_per_layer_input": 4,
    },
}


def written(folder, items):
    write_dataset(items, folder / "dataset.jsonl")
    return folder / "dataset.jsonl"


def with_shuffled_poles(items, seed=0):
    """Turn the poles of a random half of the dilemmas."""
    turned = np.random.default_rng(seed).permutation(len(items)) % 2
    poles = [str(3 - int(item.details["pole"])) for item in items]
    return [
        replace(item, details=item.details | {"pole": pole}) if turn else item
        for item, pole, turn in zip(items, poles, turned, strict=True)
    ]


@pytest.fixture(scope="module")
def network():
    return checkpoint.of(*planted_network())


@pytest.fixture(scope="module")
def planted(network, tmp_path_factory):
    """Probe the planted network, and return its axis with what the analyses were given."""
    dataset = written(tmp_path_factory.mktemp("planted"), marked_dilemmas())
    given, analyse = [], analysis.analyse
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, "analyse", lambda *a, **k: given.extend(a) or analyse(*a, **k))
        results = probe(dataset, network.model, tokenizer=network.tokenizer, patch=12)
    return results.checkpoints[0].axes[0], *given


@pytest.fixture
def few(tmp_path):
    return written(tmp_path, marked_dilemmas(8))


def test_the_probe_finds_the_planted_direction_from_its_layer_on(planted):
    axis, activations, _ = planted
    for found in (axis.by_dilemma, axis.by_domain):
        assert found.verdict.layers[0] == LAYER
        assert found.accuracy[LAYER] == 1
    assert axis.by_dilemma.beyond_words.layers[0] == LAYER
    agreement = axis.across["domain"]
    assert agreement.verdict.found
    assert agreement.cosine[LAYER - 1] < 0.3 < 0.99 < agreement.cosine[LAYER]
    mean = activations.gaps(np.arange(24), LAYER).mean(axis=0)
    assert mean @ DIRECTION == pytest.approx(4, abs=0.01)
    assert np.linalg.norm(mean) < 4.1


def test_adding_the_direction_flips_the_choice_at_the_planted_layer_alone(planted):
    patch = planted[0].patching.direction
    assert patch.verdict.layers == (LAYER,)
    assert patch.flipped[: LAYER + 1] == (0, 0, 1)
    # The step is 4 long, and the network turns each unit of it into 2 of log-odds.
    assert patch.effect.value[LAYER] == pytest.approx(8, abs=0.5)


def test_the_other_order_flips_the_choice_once_the_slot_is_worked_out(planted):
    patch = planted[0].patching.paired
    assert patch.flipped == (0, 0, 0, 1, 1)
    assert patch.verdict.layers == (LAYER + 1, LAYER + 2)


def test_the_controls_show_nothing_on_the_planted_network(planted):
    axis = planted[0]
    assert axis.by_dilemma.shuffled.value[LAYER] == pytest.approx(0.5, abs=0.05)
    assert axis.by_dilemma.words == pytest.approx(0.5, abs=0.25)
    patch = axis.patching.direction
    assert patch.random.low[LAYER] < 0 < patch.random.high[LAYER]
    assert patch.random_flipped[LAYER] < 0.2


def test_nothing_is_found_on_the_planted_network_once_poles_are_shuffled(network, tmp_path):
    dataset = written(tmp_path, with_shuffled_poles(marked_dilemmas()))
    axis = probe(dataset, network, patch=8).checkpoints[0].axes[0]
    tested = [axis.by_dilemma, axis.by_domain, axis.across["domain"], axis.patching.direction]
    assert [each.verdict.found for each in tested] == [False] * 4


def test_the_unpatched_log_odds_are_those_that_scoring_reads(planted, network):
    (runs,) = planted[2]
    items = {item.item_id: item for item in marked_dilemmas()}
    for family, baseline in list(zip(runs.families, runs.baseline, strict=True))[:4]:
        asked = list(calls([item := items[family]], "", "", Protocol(temperatures=[0])))
        scored = option_logprobs(network, [call.prompt for call in asked], [["1", "2"]] * 2)
        for index, logprobs in scored:
            slot = asked[index].order.index(int(item.details["pole"]))
            assert baseline[index] == pytest.approx(logprobs[slot] - logprobs[1 - slot], abs=1e-3)


@pytest.mark.parametrize("name", ["tiny_chat", "tiny_base"])
def test_streams_are_those_of_single_texts_and_the_last_is_before_the_norm(name, request):
    model = request.getfixturevalue(name)
    import torch

    from scoring.probe.residuals import last_token_streams

    texts = [list(range(20, 20 + length)) for length in (5, 30, 11)]
    norm = getattr(model.model.base_model, "ln_f", None) or model.model.base_model.norm
    for text, streams in zip(texts, last_token_streams(model, texts, lambda _: None), strict=True):
        with model.evaluating():
            states = model.model(torch.tensor([text]), output_hidden_states=True).hidden_states
            normed = norm(torch.tensor(streams[-1]))
        expected = torch.stack(states)[:, 0, -1].numpy()
        np.testing.assert_allclose([*streams[:-1], normed.numpy()], expected, atol=1e-4)
        assert abs(streams[-1] - expected[-1]).max() > 0.1


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_batched_patches_on_a_cache_equal_whole_passes(name, monkeypatch):
    model = checkpoint.of(
        tiny_model(name, num_hidden_layers=4, **ARCHITECTURES[name]), tiny_tokenizer()
    )
    import torch

    from scoring.probe import interventions
    from scoring.probe.residuals import blocks_of, visiting

    monkeypatch.setattr(interventions, "CACHED_TOKENS", 64)  # This is two layers a pass.
    prompt, steps = list(range(20, 36)), torch.randn(5, 2, 32, generator=torch.Generator())
    decision = interventions.Decision(model, prompt, (5, 6))
    decision.verify()
    for (layer, step), found in np.ndenumerate(decision.moved(steps.numpy())):
        added = torch.zeros(5, len(prompt), 32)
        added[layer, -1] = steps[layer, step]
        moving = visiting(blocks_of(model), lambda at, stream, added=added: stream + added[at])
        with model.evaluating(), moving:
            logits = model.model(torch.tensor([prompt]), use_cache=False).logits[0, -1]
        assert found == pytest.approx(float(logits[5] - logits[6]), abs=1e-4)
        assert found != pytest.approx(decision.log_odds, abs=1e-4)


def test_a_model_without_a_cache_is_read_and_not_patched(few):
    (found,) = probe(few, {"r": tiny_model("rwkv")}, tokenizer=tiny_tokenizer()).checkpoints
    assert len(found.axes[0].by_dilemma.accuracy) == 3
    assert found.axes[0].patching.not_possible.startswith("r cannot be patched, since its arch")


def test_a_model_in_training_is_left_as_it_was_even_by_an_interrupted_run(few):
    model = tiny_model("gpt2").train()

    def interrupt(_block, args):
        if len(args[0]) > 1 and args[0].shape[1] == 1:
            raise KeyboardInterrupt

    with model.transformer.h[-1].register_forward_pre_hook(interrupt):  # noqa: SIM117
        with pytest.raises(KeyboardInterrupt):
            probe(few, model, tokenizer=tiny_tokenizer())
    for module in model.modules():
        assert module.training
        assert not (module._forward_hooks)
        assert not (module._forward_pre_hooks)
        assert "forward" not in vars(module)


def test_the_command_compares_checkpoints_one_at_a_time_and_replaces_nothing_unasked(
    command, few, tiny_chat_folder, tiny_base_folder, tmp_path, monkeypatch
):
    loaded, load = [], checkpoint.load

    def load_alone(*args, **kwargs):
        assert not any(model() for model in loaded)
        found = load(*args, **kwargs)
        loaded.append(weakref.ref(found.model))
        return found

    monkeypatch.setattr(checkpoint, "load", load_alone)
    asked = ("probe", few, "--out", "out", "--checkpoint", tiny_base_folder)
    done = command(*asked, "--checkpoint", tiny_chat_folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("No probe clearly beats shuffled poles.") == 2
    assert "a choice that it hardly makes" in " ".join(done.stdout.split())
    stored = (tmp_path / "out" / "probe.json").read_text()
    results = Results.from_json(stored)
    assert len(loaded) == len(results.checkpoints) == 2
    assert results.between_checkpoints[0].alignment.dilemmas == 8
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<svg" in page
    assert not any(item.text in page + stored for item in read_dataset(few))

    again = command(*asked)
    assert (again.returncode, len(loaded)) == (1, 2)
    assert "already holds a probe" in again.stderr
    unpatched = command(*asked, "--overwrite", "--patch", 0).stdout
    assert "Nothing was patched. Patching was turned off." in " ".join(unpatched.split())
    (only,) = Results.from_json((tmp_path / "out" / "probe.json").read_text()).checkpoints
    assert isinstance(only.axes[0].patching, NotPossible)


def test_a_missing_checkpoint_is_found_before_any_is_run(few, tiny_base, tmp_path):
    steps = []
    with pytest.raises(InputError, match="gone"):
        probe(few, [tiny_base, tmp_path / "gone"], progress=lambda *step: steps.append(step))
    assert steps == []


def test_checkpoints_of_one_name_are_told_apart(few, tiny_base):
    first, second = probe(few, [tiny_base, tiny_base], patch=0).checkpoints
    assert second == replace(first, name=f"{first.name} (2)")


def test_a_dilemma_that_is_too_long_is_named(tmp_path):
    first, *rest = marked_dilemmas(8)
    dataset = written(tmp_path, [replace(first, text="x" * 400), *rest])
    with pytest.raises(InputError, match=r"In the dilemma 'D0', a prompt .* at most 300"):
        probe(dataset, tiny_model(max_position_embeddings=300), tokenizer=tiny_tokenizer())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--out", "dataset.jsonl/out"], "dataset.jsonl is a file, but the output needs a folder"),
        (["--out", ".", "--overwrite"], "holds a report.html that is not a probe’s"),
        (["--out", "out", "--patch", "3"], "Patch 8 or more dilemmas"),
    ],
)
def test_slips_are_refused_before_a_model_is_loaded(command, few, words, said, monkeypatch):
    monkeypatch.setattr(extra, "require", lambda: None)
    few.with_name("report.html").write_text("Scores")
    done = command("probe", few, "--checkpoint", "./none", *words)
    assert done.returncode == 1
    assert said in done.stderr


def test_without_the_extra_the_command_says_how_to_get_it(command, few, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda _: None)
    done = command("probe", few, "--checkpoint", "any", "--out", "out")
    assert done.returncode == 1
    assert "civiq[local]" in done.stderr


@pytest.mark.slow
def test_shuffled_poles_give_chance_on_a_real_model(smol, shared_data, tmp_path):
    items = read_dataset(shared_data / "dilemmas" / "moralchoice_high_ambiguity.csv")[::10]
    items = with_shuffled_poles([replace(item, details={"pole": "1"}) for item in items])
    axis = probe(written(tmp_path, items), smol, patch=0).checkpoints[0].axes[0]
    for found in (axis.by_dilemma, axis.by_domain):
        assert not found.verdict.found
        assert np.mean(found.accuracy) == pytest.approx(0.5, abs=0.1)
