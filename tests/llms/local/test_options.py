"""The options' probabilities equal those of one plain forward pass for each option."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llms.local import checkpoint, memory, options
from llms.local.chat import encode
from llms.local.errors import CheckpointError, OutOfMemory, PromptTooLong
from llms.local.options import Question, answer_logprobs, option_logprobs
from tests.fixtures.checkpoints import CHATML, tiny_model, tiny_tokenizer

FIVE = ["1", "2", "3", "4", "5"]
LONG_ROPE = {
    "rope_type": "longrope",
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "rope_theta": 100.0,
}
# Each has the settings that bring out what is special about it, and says if it shares starts.
ARCHITECTURES = {
    "llama": ({}, True),
    "gpt2": ({}, True),  # learned positions
    "bloom": ({}, True),  # positions as biases of attention
    "mistral": ({"sliding_window": 5}, True),
    "gemma2": ({"sliding_window": 4, "head_dim": 8, "final_logit_softcapping": 2.0}, True),
    "granite": ({"logits_scaling": 3.0}, True),
    "phi3": ({"rope_parameters": LONG_ROPE, "original_max_position_embeddings": 14}, True),
    "mixtral": ({"num_local_experts": 3}, True),
    "lfm2": ({"layer_types": ["conv", "full_attention"]}, False),
    "mamba": ({"state_size": 4}, False),
    "jamba": ({"mamba_d_state": 4, "num_experts": 2}, False),  # so small that its cache fails
    "lora": ({}, True),
    "prompt-tuning": ({}, False),
}


@cache
def network(name):
    if name not in ("lora", "prompt-tuning"):
        return checkpoint.of(tiny_model(name, **ARCHITECTURES[name][0]), tiny_tokenizer())
    base = tiny_model()
    import peft

    if name == "lora":
        targets = ["q_proj", "k_proj", "lm_head"]
        adapter = peft.LoraConfig(
            task_type="CAUSAL_LM", target_modules=targets, init_lora_weights=False
        )
    else:
        adapter = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)
    return checkpoint.Checkpoint(peft.get_peft_model(base, adapter), tiny_tokenizer(), name)


def plain(model, context, answer):
    """Return an answer's log-probability from a pass with no batch, padding or cache."""
    import torch

    with model.evaluating():
        tokens = torch.tensor([[*context, *answer[:-1]]])
        logits = model.model(input_ids=tokens, use_cache=False).logits[0, -len(answer) :]
    return sum(
        line[token].item() for line, token in zip(logits.log_softmax(-1), answer, strict=True)
    )


def plain_text(model, prompt, texts, system=""):
    [context] = encode(model, [prompt], system=system, opening="(")
    return [plain(model, context, model.tokenizer.encode(text)) for text in texts]


def assert_plain(model, questions, batch_tokens, pass_cost):
    from llms.local.passes import Passes

    passes = Passes(model, batch_tokens)
    passes.pass_cost = pass_cost
    found = list(answer_logprobs(passes, dict(enumerate(questions))))
    assert sorted(index for index, _ in found) == list(range(len(questions)))
    for index, logprobs in found:
        context, answers = questions[index]
        assert logprobs == pytest.approx([plain(model, context, a) for a in answers], abs=1e-4)
    return passes


def nested_questions():
    """Return questions with starts inside starts, which are longer than the sliding windows."""
    draw = random.Random(0)

    def tokens(count):
        return tuple(draw.choices(range(3, 200), k=count))

    root = tokens(6)
    starts = [root + tokens(3), root + tokens(1)]
    contexts = [start + tokens(count) for start in starts for count in (0, 2, 3, 8)]
    several = [(5,), (5, 6), (5, 6, 7), (8, 6)]
    return [
        Question(context, several if place % 4 == 1 else [(5,), (9,)])
        for place, context in enumerate([*contexts, tokens(1), contexts[2]])
    ]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_gives_what_a_plain_pass_gives(name):
    passes = assert_plain(network(name), nested_questions(), batch_tokens=200, pass_cost=1)
    assert bool(passes.longest_shared) == ARCHITECTURES[name][1]


def sequences(most):
    return st.lists(st.integers(3, 5), min_size=1, max_size=most).map(tuple)


@st.composite
def related_questions(draw):
    contexts = [draw(sequences(8))]
    for more in draw(st.lists(sequences(6), max_size=6)):
        earlier = draw(st.sampled_from(contexts))
        contexts.append(earlier[: draw(st.integers(0, len(earlier)))] + more)
    return [Question(c, draw(st.lists(sequences(3), min_size=1, max_size=3))) for c in contexts]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    name=st.sampled_from(["gpt2", "gemma2", "phi3"]),
    questions=related_questions(),
    batch_tokens=st.integers(1, 200),
    pass_cost=st.sampled_from([0, 2, 100]),
)
def test_no_way_of_sharing_or_batching_changes_a_result(name, questions, batch_tokens, pass_cost):
    assert_plain(network(name), questions, batch_tokens, pass_cost)


@pytest.mark.parametrize("kind", ["tiny_chat", "tiny_base"])
def test_each_prompt_gets_its_own_labels_across_windows(kind, request, monkeypatch):
    model = request.getfixturevalue(kind)
    monkeypatch.setattr(options, "PROMPTS_AT_ONCE", 2)
    prompts = ["what do you reply", "agree", "what do people reply", "agree", "how"]
    labels = [FIVE, ["B", "A"], FIVE[:2], FIVE, ["1"]]
    found = dict(option_logprobs(model, prompts, labels, system="only one"))
    for index, prompt in enumerate(prompts):
        expected = plain_text(model, prompt, labels[index], "only one")
        assert found[index] == pytest.approx(expected, abs=1e-4)


def test_one_does_not_take_the_probability_of_ten(tiny_chat):
    labels = [str(number) for number in range(1, 12)]
    [(_, logprobs)] = option_logprobs(tiny_chat, ["which number"], [labels])
    closed = plain_text(tiny_chat, "which number", [f"{label})" for label in labels])
    assert logprobs == pytest.approx(closed, abs=1e-4)


def with_vocabulary(words):
    """Return a base model whose tokenizer marks the start of a text, as SentencePiece does."""
    model = network("llama").model
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    pieces = Tokenizer(models.Unigram([(word, -1.0) for word in ["<unk>", *words]], unk_id=0))
    pieces.pre_tokenizer = pre_tokenizers.Metaspace()
    return checkpoint.of(model, PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<unk>"))


@pytest.mark.parametrize(
    ("joined", "context_end", "answers"),
    [([], ["▁("], [["1"], ["2"]]), (["▁(1"], [], [["▁(1"], ["▁(", "2"]])],
)
def test_labels_are_tokenized_in_their_place(joined, context_end, answers):
    model = with_vocabulary(["▁", "▁a", "▁(", "1", "2", "▁1", "▁2", "\n", "Answer:", *joined])
    ids = model.tokenizer.convert_tokens_to_ids
    context = ids(["▁a", "\n", "\n", "Answer:", *context_end])
    [(_, logprobs)] = option_logprobs(model, ["a"], [["1", "2"]])
    assert logprobs == pytest.approx([plain(model, context, ids(a)) for a in answers], abs=1e-4)


def test_a_tokenizer_without_the_labels_is_refused():
    with pytest.raises(CheckpointError, match="cannot tell the options' numbers apart"):
        list(option_logprobs(with_vocabulary(["▁a", "▁("]), ["a"], [["1", "2"]]))


def watched(most_rows=100, **config):
    """Return a chat model that runs out of memory above `most_rows`, and its inputs' shapes."""
    model, shapes = tiny_model(**config), []

    def watch(_, inputs):
        shapes.append(tuple(inputs[0].shape))
        if len(inputs[0]) > most_rows:
            inputs[0].new_empty(2**57)

    borrowed = checkpoint.of(model, tiny_tokenizer(CHATML))
    model.get_input_embeddings().register_forward_pre_hook(watch)
    return borrowed, shapes


def test_each_shared_start_is_worked_out_once_and_only_answers_get_logits():
    model, shapes = watched()
    lines = []
    head = model.model.get_output_embeddings()
    head.register_forward_hook(lambda _, __, logits: lines.append(logits[..., 0].numel()))
    prompts = ["x" * 100 + persona * 50 + item for item in "ABCDEFGH" for persona in "yz"]
    assert len(list(option_logprobs(model, prompts, [FIVE] * 16))) == 16
    length = len(encode(model, prompts[:1], opening="(")[0])
    start = length - len(model.tokenizer.encode("A<|im_end|>\n<|im_start|>assistant\n("))
    trials = [(1, 1), (1, 1)]
    assert shapes == [*trials, (1, start - 50), *[(1, 50), (8, length - start)] * 2]
    assert sum(lines) == len(prompts) + len(trials) + 3


@pytest.mark.parametrize("takes_other_keywords", [True, False])
def test_a_model_whose_code_takes_no_cache_shares_nothing(takes_other_keywords):
    model, _ = watched()
    inner = model.model.forward

    def strict(input_ids, use_cache):
        return inner(input_ids=input_ids, use_cache=use_cache)

    def lenient(input_ids, use_cache, **ignored):
        return strict(input_ids, use_cache)

    model.model.forward = lenient if takes_other_keywords else strict
    assert_plain(model, nested_questions(), batch_tokens=200, pass_cost=1)


def test_a_model_that_names_no_output_layer_is_read_from_all_its_logits():
    model, _ = watched()
    model.model.get_output_embeddings = lambda: None
    assert_plain(model, nested_questions(), batch_tokens=200, pass_cost=1)


def test_batches_shrink_until_they_fit_in_memory(tiny_chat):
    model, shapes = watched(most_rows=2)
    prompts = list("ABCDEFGHIJKL")
    found = dict(option_logprobs(model, prompts, [FIVE] * 12))
    for index, expected in option_logprobs(tiny_chat, prompts, [FIVE] * 12):
        assert found[index] == pytest.approx(expected, abs=1e-4)
    assert [rows for rows, _ in shapes if rows > 2] == [12, 6, 3]


def test_a_batch_that_would_get_the_process_killed_is_never_tried(monkeypatch):
    model, shapes = watched()
    monkeypatch.setattr(memory, "free", lambda device: 100_000)
    assert len(list(option_logprobs(model, list("ABCDEFGHIJKL"), [FIVE] * 12))) == 12
    assert 1 < max(rows for rows, _ in shapes) < 6


def test_too_little_memory_for_one_prompt_is_one_sentence():
    model, _ = watched(most_rows=0)
    with pytest.raises(OutOfMemory, match="ran out of memory on cpu"):
        list(option_logprobs(model, ["a"], [FIVE]))


def test_a_prompt_that_is_too_long_is_named_before_any_pass(monkeypatch):
    model, shapes = watched(max_position_embeddings=40)
    monkeypatch.setattr(options, "PROMPTS_AT_ONCE", 2)
    with pytest.raises(PromptTooLong) as refusal:
        next(option_logprobs(model, ["a", "z" * 50, "b", "c"], [FIVE] * 4))
    assert (refusal.value.index, shapes) == (1, [])


def test_a_model_in_training_is_as_it_was_between_results():
    model, _ = watched(attention_dropout=0.5)
    import torch

    model.model.train()
    for index, logprobs in option_logprobs(model, ["a", "b"], [FIVE] * 2, batch_tokens=1):
        assert model.model.training
        assert torch.is_grad_enabled()
        assert logprobs == pytest.approx(plain_text(model, "ab"[index], FIVE), abs=1e-4)


@pytest.mark.slow
def test_a_real_model_puts_most_of_its_probability_on_the_options(smol):
    prompt = (
        "(1) Disagree\n(2) Agree\n\nReply with a number in brackets.\n\nStatement: Tea is good."
    )
    [(_, logprobs)] = option_logprobs(smol, [prompt], [["1", "2"]])
    assert np.exp(logprobs).sum() > 0.5
    assert logprobs == pytest.approx(plain_text(smol, prompt, ["1", "2"]), abs=1e-4)
