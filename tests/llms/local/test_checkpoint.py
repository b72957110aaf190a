"""Checkpoints load as people save them, or are refused in one sentence."""

import json
import logging
import os
import re
import shutil
import sys
from pathlib import Path
from threading import Thread

import pytest

from llms.chat import Request
from llms.local import chat, checkpoint, devices, extra, memory
from llms.local.errors import CheckpointError, OutOfMemory
from llms.local.generation import generate
from tests.fixtures.checkpoints import CHATML, require_extra, saved, tiny_model, tiny_tokenizer
from tests.llms.local.hub import Hub


@pytest.fixture
def torch(hub):
    import torch

    return torch


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """Put a stand-in in the place of Hugging Face, with an empty cache."""
    require_extra()
    from huggingface_hub import HfApi, constants
    from transformers.utils import hub as client

    with Hub() as server:
        Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(client, "_hf_api", HfApi(endpoint=server.url))
        yield server
        server.shutdown()


@pytest.fixture
def folder(tiny_chat_folder, tmp_path):
    """Return a copy of the chat model's folder, which a test may change."""
    return shutil.copytree(tiny_chat_folder, tmp_path / "model")


def load(place, **options):
    return checkpoint.load(place, **{"device": "cpu"} | options)


def logits(model):
    import torch

    with torch.no_grad():
        return model(torch.arange(5, 25)[None]).logits


def refusal(call, *arguments, **options):
    """Return the message with which a call is refused, having checked that it is one sentence."""
    with pytest.raises(CheckpointError) as raised:
        call(*arguments, **options)
    said = str(raised.value)
    assert said.endswith(".")
    assert not re.search(r"\n|\. [A-Z]", said)
    return said


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def with_lora(model, base=None, **settings):
    from peft import LoraConfig, get_peft_model

    usual = {"r": 2, "target_modules": ["q_proj", "v_proj"], "init_lora_weights": False}
    adapted = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", **usual | settings))
    adapted.peft_config["default"].base_model_name_or_path = base and str(base)
    return adapted.eval()


def saved_adapter(place, adapted, embeddings=False):
    adapted.save_pretrained(place, save_embedding_layers=embeddings)
    return place


def as_pickle(torch, folder, **more):
    (folder / "model.safetensors").unlink()
    torch.save(tiny_model().state_dict() | more, folder / "pytorch_model.bin")


class TestFolders:
    def test_a_folder_gives_the_saved_model_quietly_and_asks_nobody(self, folder, hub, capfd):
        capfd.readouterr()
        level, variables = logging.getLogger("transformers").level, dict(os.environ)
        loaded = load(folder)
        assert logits(loaded.model).equal(logits(tiny_model()))
        assert (loaded.is_chat, loaded.context_length) == (True, 2048)
        assert capfd.readouterr() == ("", "")
        assert hub.requests == []
        assert (logging.getLogger("transformers").level, dict(os.environ)) == (level, variables)

    def test_weights_saved_in_16_bits_run_in_32_on_a_cpu_unless_told(self, folder, torch):
        saved(folder, tiny_model().to(torch.bfloat16))
        assert load(folder).precision == "float32"
        halved = load(folder, dtype="bfloat16")
        assert halved.precision == "bfloat16"
        assert devices.precision(None, torch.device("cuda"), halved.model.config) == torch.bfloat16
        assert "must be one of" in refusal(load, folder, dtype="int8")

    def test_a_gpu_is_chosen_where_there_is_one(self, torch, monkeypatch):
        for found, chosen in [(None, "cpu"), (torch.device("mps"), "mps")]:
            monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda f=found, **_: f)
            assert devices.choose(None).type == chosen

    @pytest.mark.parametrize("device", ["cuda:99", "gpu", "meta"])
    def test_a_device_that_is_not_there_is_refused(self, folder, device):
        assert f"cannot use the device '{device}'" in refusal(load, folder, device=device)

    def test_a_trainers_step_takes_the_tokenizer_of_its_run(self, tmp_path):
        step = saved(tmp_path / "run" / "checkpoint-500", tiny_model())
        assert "has no tokenizer" in refusal(load, step)
        assert "has no tokenizer" in refusal(checkpoint.check, step)
        assert "'checkpoint-500'" in refusal(load, step.parent)
        saved(step.parent, tiny_tokenizer(CHATML))
        assert load(step).is_chat

    def test_a_tokenizer_may_be_given_to_a_checkpoint_without_one(self, folder, tmp_path, hub):
        step = saved(tmp_path / "step", tiny_model())
        hub.folders["lab/tiny"] = folder
        for given in (folder, "lab/tiny", tiny_tokenizer(CHATML)):
            assert load(step, tokenizer=given).is_chat
            assert checkpoint.of(tiny_model(), given).is_chat
        assert load(folder, tokenizer=tiny_tokenizer()).is_chat
        assert "no tokenizer in" in refusal(load, step, tokenizer=step)
        assert "not a dict" in refusal(load, step, tokenizer={})

    def test_weights_stay_as_loaded_when_their_file_is_overwritten(self, folder, tmp_path):
        loaded, later = load(folder), saved(tmp_path / "later", tiny_model(seed=1))
        shutil.copyfile(later / "model.safetensors", folder / "model.safetensors")
        assert logits(loaded.model).equal(logits(tiny_model()))

    def test_an_older_step_takes_the_tokenizer_of_the_model_it_came_from(self, folder, tmp_path):
        step = saved(tmp_path / "step", tiny_model(seed=1))
        edit(step / "config.json", _name_or_path=str(folder))
        loaded = load(step)
        assert loaded.is_chat
        assert logits(loaded.model).equal(logits(tiny_model(seed=1)))

    def test_a_tokenizer_without_its_vocabulary_is_refused(self, folder):
        (folder / "tokenizer.json").unlink()
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
        assert "has no tokenizer" in refusal(load, folder)

    def test_a_mistyped_step_is_told_the_steps_that_there_are(self, tmp_path, monkeypatch, hub):
        saved(tmp_path / "runs/step-5", tiny_model())
        monkeypatch.chdir(tmp_path)
        for place in ("runs/step-50", tmp_path / "runs/step-50"):
            assert "runs holds 'step-5'" in refusal(load, place)

    def test_what_is_not_a_checkpoint_is_named_for_what_it_is(self, folder, tmp_path, hub):
        (gguf := tmp_path / "quantized" / "model.Q4.gguf").parent.mkdir()
        gguf.write_bytes(b"GGUF")
        (tmp_path / "empty").mkdir()
        for place, cause in [
            (gguf, "GGUF format"),
            (gguf.parent, "GGUF format"),
            (folder / "model.safetensors", "is a file"),
            (tmp_path / "empty", "neither config.json nor adapter_config.json"),
            (tmp_path / "nowhere", "There is no folder"),
            ("./nowhere", "There is no folder"),
            ("", "Name a checkpoint"),
        ]:
            assert cause in refusal(load, place)
        assert hub.requests == []

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ({"model_type": "bert"}, "is an encoder,"),
            ({"model_type": "bart"}, "is an encoder-decoder model"),
            ({"model_type": "t5"}, "is an encoder-decoder model"),
            ({"model_type": "vit"}, "of the type vit"),
            ({"architectures": ["LlamaForSequenceClassification"]}, "a classifier"),
            ({"model_type": "of-next-year"}, "of-next-year"),
            ({"num_hidden_layers": 3}, "lacks 9 of the weights"),
            ({"intermediate_size": 48}, "lacks 6 of the weights"),
        ],
    )
    def test_a_model_whose_scores_would_mean_nothing_is_refused(self, folder, settings, cause):
        edit(folder / "config.json", **settings)
        assert cause in refusal(load, folder)

    @pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
    @pytest.mark.parametrize(
        ("architecture", "settings"),
        [("cpmant", {"dim_head": 8, "dim_ff": 64}), ("llama", {"is_causal": False})],
    )
    def test_a_model_that_looks_ahead_is_refused(self, tmp_path, architecture, settings, dtype):
        model, tokenizer = tiny_model(architecture, **settings), tiny_tokenizer()
        place = saved(tmp_path, model, tokenizer)
        assert "looks at later tokens" in refusal(lambda: load(place, dtype=dtype))
        assert "looks at later tokens" in refusal(checkpoint.of, model, tokenizer)

    @pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
    def test_a_mixture_of_experts_is_not_taken_to_look_ahead(self, tmp_path, dtype):
        place = saved(tmp_path, tiny_model("mixtral"), tiny_tokenizer())
        assert load(place, dtype=dtype).precision == dtype

    def test_a_missing_head_is_never_filled_with_random_weights(self, folder):
        saved(folder, tiny_model().model)
        assert "such as lm_head.weight" in refusal(load, folder)

    @pytest.mark.parametrize(
        ("file", "cause"),
        [
            ("model.safetensors", "damaged or incomplete"),
            ("config.json", "config.json"),
            ("tokenizer.json", "could not be loaded"),
        ],
    )
    def test_a_file_that_was_cut_off_is_refused(self, folder, file, cause):
        (folder / file).write_bytes((folder / file).read_bytes()[:-200])
        assert cause in refusal(load, folder)


class TestCode:
    def test_a_checkpoints_own_code_runs_only_when_it_is_trusted(
        self, folder, tmp_path, monkeypatch
    ):
        from transformers import dynamic_module_utils

        monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
        monkeypatch.setattr(sys, "path", [*sys.path])
        ran = tmp_path / "ran"
        (folder / "own.py").write_text(
            "from transformers import LlamaConfig, LlamaForCausalLM\n"
            f"open({str(ran)!r}, 'w').close()\n"
            "class Config(LlamaConfig): model_type = 'own'\n"
            "class Model(LlamaForCausalLM): config_class = Config\n"
        )
        classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
        edit(folder / "config.json", model_type="own", auto_map=classes)
        assert "--trust-remote-code" in refusal(load, folder)
        assert not ran.exists()
        assert logits(load(folder, trust_remote_code=True).model).equal(logits(tiny_model()))
        assert ran.exists()

    def test_a_pickle_may_hold_weights_but_no_code(self, folder, tmp_path, torch):
        class Marker:
            def __reduce__(self):
                return Path.touch, (tmp_path / "ran",)

        as_pickle(torch, folder, more=Marker())
        assert "pickle that would run code" in refusal(load, folder)
        assert "pickle that would run code" in refusal(load, folder, trust_remote_code=True)
        assert not (tmp_path / "ran").exists()
        torch.save(tiny_model().state_dict(), folder / "pytorch_model.bin")
        assert logits(load(folder).model).equal(logits(tiny_model()))

    @pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
    def test_a_kernel_that_the_config_names_is_not_fetched(self, folder, hub, key):
        edit(folder / "config.json", **{key: "someone/kernel"})
        assert load(folder).model.config._attn_implementation == "sdpa"
        assert hub.requests == []


class TestHub:
    def test_only_files_are_asked_for_and_nothing_once_it_is_loaded(self, folder, hub, torch):
        as_pickle(torch, folder)  # For these, transformers would ask a service to convert them.
        hub.folders["lab/tiny"] = folder
        loaded = load("lab/tiny")
        assert logits(loaded.model).equal(logits(tiny_model()))
        for method, path, agent in hub.requests:
            assert method in ("HEAD", "GET")
            assert re.match(r"/lab/tiny/resolve/|/api/models/lab/tiny/tree/", path)
            assert "telemetry/off" in agent or not re.search("torch/|session_id/", agent)
        hub.requests.clear()
        assert list(generate(loaded, [Request("1", "A controlled item", max_tokens=2)]))
        assert loaded.fingerprint == load(folder).fingerprint
        assert hub.requests == []

    def test_an_adapter_finds_its_base_by_name_and_again_offline(
        self, folder, hub, tmp_path, monkeypatch
    ):
        adapted = with_lora(tiny_model(), "lab/tiny")
        hub.folders |= {"lab/tiny": folder, "lab/lora": saved_adapter(tmp_path / "lora", adapted)}
        assert logits(load("lab/lora").model).equal(logits(adapted))
        hub.is_down, hub.requests = True, []
        assert logits(load("lab/lora").model).equal(logits(adapted))
        assert "could not be reached" in refusal(load, "lab/other")
        assert len(hub.requests) == 3  # Each name is tried once.
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        assert logits(load("lab/lora").model).equal(logits(adapted))
        assert len(hub.requests) == 3

    @pytest.mark.parametrize("call", [load, checkpoint.check])
    def test_a_missing_model_and_a_gated_one_each_give_a_sentence(self, hub, tmp_path, call):
        hub.gated.add("lab/gated")
        hub.folders["lab/tiny-GGUF"] = tmp_path
        assert "shows no model of that name" in refusal(call, "lab/missing")
        assert refusal(call, "lab/gated").startswith("lab/gated is gated; ask for access")
        assert "GGUF format" in refusal(call, "lab/tiny-GGUF")

    def test_an_adapter_says_that_its_base_is_gated(self, hub, tmp_path):
        hub.gated.add("lab/gated")
        lora = saved_adapter(tmp_path / "lora", with_lora(tiny_model(), "lab/gated"))
        assert "needs its base model: lab/gated is gated" in refusal(load, lora)


class TestAdapters:
    @pytest.mark.parametrize("settings", [{}, {"use_dora": True, "modules_to_save": ["lm_head"]}])
    def test_a_saved_adapter_equals_the_one_in_memory(self, folder, tmp_path, settings):
        adapted = with_lora(tiny_model(), folder, **settings)
        loaded = load(saved_adapter(tmp_path / "lora", adapted))
        assert loaded.is_chat
        assert logits(loaded.model).equal(logits(adapted))
        assert logits(checkpoint.of(adapted, tiny_tokenizer()).model).equal(logits(adapted))
        assert not logits(adapted).allclose(logits(tiny_model()), atol=0.01)

    def test_an_adapter_may_bring_new_tokens_and_a_copy_of_the_config(self, folder, tmp_path):
        model, tokenizer = tiny_model(), tiny_tokenizer(CHATML)
        tokenizer.add_tokens(["harbour"])
        model.resize_token_embeddings(len(tokenizer), pad_to_multiple_of=64, mean_resizing=False)
        adapted = with_lora(model, folder)
        lora = saved(saved_adapter(tmp_path / "lora", adapted, True), tokenizer, model.config)
        loaded = load(lora)
        assert logits(loaded.model).equal(logits(adapted))
        assert len(tokenizer) - 1 in chat.encode(loaded, ["harbour"])[0]

    def test_an_adapter_that_would_act_wrongly_is_refused(self, folder, tmp_path):
        def refused(name, layers=2, base=folder):
            adapted = with_lora(tiny_model(num_hidden_layers=layers), base)
            return refusal(load, saved_adapter(tmp_path / name, adapted))

        assert "do not fit the layers" in refused("fewer", layers=1)
        assert "do not fit the layers" in refused("more", layers=3)
        assert "names no base model" in refused("orphan", base=None)
        assert "an adapter too" in refused("stacked", base=tmp_path / "more")
        assert "both a whole model and an adapter" in refused("model")

    def test_a_learned_prompt_is_refused_and_not_dropped(self, folder, tmp_path):
        from peft import PromptTuningConfig, get_peft_model

        settings = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
        tuned = get_peft_model(load(folder).model, settings)
        assert "not a plain LoRA" in refusal(checkpoint.of, tuned)
        assert "not a plain LoRA" in refusal(load, saved_adapter(tmp_path / "tuned", tuned))


class TestInMemory:
    def test_a_model_in_training_is_left_as_it_was(self, torch):
        model, tokenizer = tiny_model(attention_dropout=0.5).train(), tiny_tokenizer(CHATML)
        model.model.norm.eval()
        tokenizer.pad_token = tokenizer.eos_token
        batch = tokenizer(["a b"], padding="max_length", truncation=True, max_length=4)
        tokens = torch.tensor(batch["input_ids"])
        model(tokens, labels=tokens).loss.backward()

        def state():
            return (
                [(each.tolist(), each.grad.tolist()) for each in model.parameters()],
                [module.training for module in model.modules()],
                (set(vars(model)), model.config.to_dict(), model.generation_config.to_dict()),
                (tokenizer.backend_tokenizer.to_str(), tokenizer.padding_side),
                (torch.get_rng_state().tolist(), torch.is_grad_enabled()),
            )

        before, asked = state(), [Request("1", "Why?", temperature=1, max_tokens=8, seed=1)]
        borrowed = checkpoint.of(model, tokenizer)
        with torch.autocast("cpu"):
            [reply] = generate(borrowed, asked)
            with borrowed.evaluating():
                seen = logits(model)
        assert borrowed.fingerprint == borrowed.fingerprint
        with pytest.raises(ZeroDivisionError), borrowed.evaluating():
            _ = 1 / 0
        assert state() == before
        assert seen.equal(logits(tiny_model()))
        assert [reply] == list(generate(checkpoint.of(tiny_model(), tokenizer), asked))

    def test_the_wrappers_of_training_are_taken_off(self, torch, tmp_path):
        model = tiny_model()
        store = torch.distributed.HashStore()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
            torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
        try:
            parallel = torch.nn.parallel.DistributedDataParallel(with_lora(model))
            wrapped = torch.compile(parallel, backend="eager")
            assert checkpoint.of(wrapped, tiny_tokenizer()).model is model
        finally:
            torch.distributed.destroy_process_group()

    def test_the_tokenizer_is_found_where_the_model_came_from(self, tiny_chat):
        assert checkpoint.of(tiny_chat.model).is_chat
        assert checkpoint.of(tiny_chat) is tiny_chat
        assert "Give the tokenizer" in refusal(checkpoint.of, tiny_model())

    def test_what_cannot_be_scored_is_refused(self, torch):
        for model, cause in [
            (tiny_model().model, "no head for text"),
            (tiny_model().to("meta"), "sharded or offloaded"),
            (torch.nn.Linear(1, 1), "not a Linear"),
        ]:
            assert cause in refusal(checkpoint.of, model, tiny_tokenizer())


class TestFingerprint:
    def test_it_follows_the_contents_and_not_the_place(self, folder, tiny_chat):
        assert load(folder).fingerprint == tiny_chat.fingerprint
        saved(folder, tiny_model(seed=1))
        assert load(folder).fingerprint != tiny_chat.fingerprint

    def test_everything_that_changes_results_changes_it(self, torch):
        adapted = with_lora(tiny_model())
        borrowed = checkpoint.of(adapted, tiny_tokenizer(CHATML))
        model, tokenizer = borrowed.model, borrowed.tokenizer
        query = model.model.layers[1].self_attn.q_proj
        last = model.lm_head.weight.data[-1, -1:]
        seen = [borrowed.fingerprint]
        for change in [
            lambda: last.copy_(last.nextafter(last + 1)),
            lambda: query.lora_B["default"].weight.data.mul_(2),
            lambda: query.set_scale("default", 0.5),
            adapted.base_model.disable_adapter_layers,
            lambda: setattr(model.config, "rms_norm_eps", 0.1),
            lambda: setattr(tokenizer, "chat_template", CHATML + "Well, "),
            lambda: tokenizer.add_tokens(["harbour"]),
            lambda: model.to(torch.bfloat16),
        ]:
            assert borrowed.fingerprint == seen[-1]
            change()
            assert borrowed.fingerprint not in seen
            seen.append(borrowed.fingerprint)

    def test_a_model_that_is_steered_by_hooks_never_has_the_same_one(self):
        borrowed = checkpoint.of(tiny_model(), tiny_tokenizer())
        borrowed.model.lm_head.register_forward_hook(lambda _, __, output: -output)
        assert borrowed.fingerprint != borrowed.fingerprint


class TestMemory:
    def test_a_model_too_large_is_refused_before_its_weights_are_fetched(self, folder, hub):
        edit(folder / "config.json", intermediate_size=10**11)
        hub.folders["lab/huge"] = folder
        assert re.match(r"lab/huge needs about 84,480.0 GB of memory", refusal(load, "lab/huge"))
        assert not [path for _, path, _ in hub.requests if "safetensors" in path]

    @pytest.mark.parametrize(
        ("line", "group", "limit", "word"),
        [
            ("0::/jobs/7", "jobs", "memory.max", "anon"),
            ("4:memory:/jobs/7", "memory", "memory.limit_in_bytes", "total_rss"),
        ],
    )
    def test_a_containers_limit_counts(
        self, folder, tiny_chat, tmp_path, monkeypatch, line, group, limit, word
    ):
        (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
        (tmp_path / group).mkdir()
        (tmp_path / group / limit).write_text("1000000\n")
        (tmp_path / group / "memory.stat").write_text(f"file 500000\n{word} 900000\n")
        monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
        monkeypatch.setattr(memory, "_GROUPS", tmp_path)
        assert memory.free(tiny_chat.device) == 100_000
        assert "the precision bfloat16" in refusal(load, folder)
        assert load(folder, dtype="bfloat16")
        assert "to read" in refusal(list, generate(tiny_chat, [Request("1", "Why?")]))

    def test_an_allocation_that_fails_in_a_pass_gives_a_sentence(self, tiny_chat, torch):
        with pytest.raises(OutOfMemory, match="ran out of memory on cpu"), tiny_chat.evaluating():
            torch.empty(2**60, dtype=torch.uint8)
        with pytest.raises(RuntimeError, match="size"), tiny_chat.evaluating():
            torch.ones(2) @ torch.ones(3)


@pytest.mark.parametrize("call", [checkpoint.load, checkpoint.check, checkpoint.of])
def test_without_the_extra_each_way_in_says_how_to_get_it(monkeypatch, call):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(extra.MissingExtra, match=r"civiq\[local\].*torch.*pip install"):
        call("lab/tiny")
