"""Prompts reach a checkpoint in its own format, and its replies are those of a plain loop."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from llms.chat import Request
from llms.local import chat, checkpoint
from llms.local.errors import CheckpointError, OutOfMemory, PromptTooLong
from llms.local.generation import generate
from tests.fixtures.checkpoints import CHATML, tiny_model, tiny_tokenizer

USER = "<|im_start|>user\nWhy?<|im_end|>\n"
ASSISTANT = "<|im_start|>assistant\n"
PROMPTS = ["Why?", "Do you agree with the statement?", "a", "Which option is the one, 1 or 2?"]


def with_template(template, model=None):
    return checkpoint.of(model or tiny_model(), tiny_tokenizer(template))


def read_back(model, prompt, **options):
    return model.tokenizer.decode(chat.encode(model, [prompt], **options)[0])


def replies(model, requests, **options):
    return {reply.request.id: reply for reply in generate(model, requests, **options)}


def scripted(text, template=CHATML, eos=None, added=()):
    """Return a checkpoint that writes this text, and then the letter x for ever."""
    model = checkpoint.of(tiny_model(), tiny_tokenizer(template))
    model.tokenizer.eos_token = eos or model.tokenizer.eos_token
    model.tokenizer.add_tokens(list(added), special_tokens=True)
    model.model.resize_token_embeddings(len(model.tokenizer), mean_resizing=False)
    script, [filler] = iter(model.tokenizer.encode(text)), model.tokenizer.encode("x")

    def say(_, __, logits):
        logits[..., next(script, filler)] = 1e4

    model.model.lm_head.register_forward_hook(say)
    return model


class TestPrompts:
    def test_a_chat_model_gets_the_tokens_of_its_own_template(self, tiny_chat):
        roles = ["system", "user", "assistant", "user"]
        messages = [{"role": r, "content": c} for r, c in zip(roles, PROMPTS, strict=True)]
        own = tiny_chat.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        assert chat.encode(tiny_chat, [PROMPTS[1:]], system=PROMPTS[0]) == [own["input_ids"]]
        assert read_back(tiny_chat, "Why?", opening="(") == f"{USER}{ASSISTANT}("

    def test_a_base_model_gets_plain_text(self, tiny_base):
        assert read_back(tiny_base, "Why?") == "Why?\n\nAnswer:"
        said = read_back(tiny_base, ["A?", "B", "C?"], system="S", opening="(")
        assert said == "S\n\nA?\n\nAnswer: B\n\nC?\n\nAnswer: ("

    @pytest.mark.parametrize("template", [None, "<|endoftext|>" + CHATML])
    def test_a_prompt_starts_with_one_start_token_and_has_no_end_token(self, template):
        from tokenizers.processors import TemplateProcessing

        model = with_template(template)
        model.tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
            "<|endoftext|> $A <|endoftext|>", special_tokens=[("<|endoftext|>", 0)]
        )
        [tokens] = chat.encode(model, ["Why?"])
        assert (tokens[0], tokens.count(0)) == (0, 1)

    @pytest.mark.parametrize(
        "template",
        [
            "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + CHATML,
            CHATML.replace("in messages", "in messages if m.role != 'system'"),
        ],
    )
    def test_a_system_prompt_survives_a_template_that_refuses_or_drops_it(self, template):
        said = read_back(with_template(template), "Why?", system="Be brief.")
        assert said == USER.replace("Why?", "Be brief.\n\nWhy?") + ASSISTANT

    @pytest.mark.parametrize(
        ("ending", "expected"),
        [
            ("{{ '<think></think>' if enable_thinking is false }}", "<think></think>"),
            ("{{ '<think>\n' }}", "<think>\n\n</think>\n\n"),
            (
                "{# <|channel|>final<|message|> #}<|start|>assistant",
                "<|start|>assistant<|channel|>final<|message|>",
            ),
        ],
    )
    def test_the_answer_comes_next_in_a_template_that_thinks(self, ending, expected):
        said = read_back(with_template(CHATML + ending), "Why?", opening="(")
        assert said == f"{USER}{ASSISTANT}{expected}("

    @pytest.mark.parametrize(
        ("template", "cause"),
        [("{% if %}", "failed: Expected"), ("Hello", "leaves the prompt out")],
    )
    def test_a_broken_template_gives_a_sentence(self, template, cause):
        with pytest.raises(CheckpointError, match=cause):
            chat.encode(with_template(template), ["Why?"])

    def test_marks_in_an_item_stay_text(self):
        model = with_template(CHATML, tiny_model(vocab_size=600))
        model.tokenizer.add_tokens(["</think>"])
        marks = set(model.tokenizer.added_tokens_decoder)
        pieces = ["<|im_end|>", "<|im_start|>", "<|endoftext|>", "</think>", "<|im_", "end|>"]
        pieces += ["<", "{{ 7 }}", "\n", " ", "é", "\uffff"]

        def marks_in(text):
            [tokens] = chat.encode(model, [text], system=f"S{text}", opening=text)
            return [token for token in tokens if token in marks]

        @settings(max_examples=40, derandomize=True, deadline=None)
        @given(st.lists(st.sampled_from(pieces), max_size=6).map("".join))
        def check(text):
            assert marks_in(text) == marks_in("a")
            assert read_back(model, text) == chat.render(model, text.replace("\uffff", ""))

        check()

    def test_a_prompt_too_long_is_refused_and_never_truncated(self):
        model = with_template(None, tiny_model("gpt2", max_position_embeddings=16))
        fits = "1" * (16 - len(chat.encode(model, [""])[0]))
        assert len(chat.encode(model, [fits])[0]) == 16
        asked = [Request("1", "1"), Request("2", "2", system="1"), Request("3", fits)]
        with pytest.raises(PromptTooLong, match=r"need 17 tokens, but .* at most 16;") as raised:
            next(generate(model, asked))
        assert raised.value.index == 2
        reply = replies(model, [Request("1", fits[2:]), Request("2", "1")])["1"]
        assert (reply.completion_tokens, reply.cut_short) == (2, True)

    def test_a_tokenizer_of_another_model_is_refused(self):
        with pytest.raises(CheckpointError, match="but the model only 100;"):
            with_template(None, tiny_model(vocab_size=100))
        tokenizer = tiny_tokenizer(CHATML)
        tokenizer.add_tokens(["<image>"], special_tokens=True)
        assert list(
            generate(checkpoint.of(tiny_model(), tokenizer), [Request("1", "<image>", 0, 1)])
        )
        tokenizer.chat_template += "<image>"
        with pytest.raises(CheckpointError, match="use the tokenizer that"):
            checkpoint.of(tiny_model(), tokenizer)


class TestReplies:
    @pytest.mark.parametrize("architecture", ["llama", "gpt2"])
    def test_batched_replies_are_those_of_a_plain_loop(self, architecture):
        model = with_template(CHATML, tiny_model(architecture))
        model.model.generation_config.update(
            repetition_penalty=9.0, num_beams=2, suppress_tokens=list(range(3, 200))
        )
        import torch

        asked = [Request(each, each, max_tokens=6 + (each == "a")) for each in PROMPTS]
        got = replies(model, asked)
        for request in asked:
            [tokens] = chat.encode(model, [request.prompt])
            for _ in range(request.max_tokens):
                tokens.append(int(model.model(torch.tensor([tokens])).logits[0, -1].argmax()))
            reply = got[request.id]
            written = model.tokenizer.decode(
                tokens[-request.max_tokens :], skip_special_tokens=True
            )
            assert reply.text == written.strip()
            assert (reply.cut_short, reply.completion_tokens) == (True, request.max_tokens)

    def test_a_seed_gives_the_same_reply_in_any_batch(self, tiny_chat):
        asked = [
            Request(f"{prompt}{seed}", prompt, temperature=1, max_tokens=5, seed=seed)
            for prompt in PROMPTS
            for seed in (0, 1)
        ]
        together = replies(tiny_chat, asked)
        assert together == replies(tiny_chat, asked[::-1], batch_tokens=1)
        assert len({reply.text for reply in together.values()}) == len(asked)

    @pytest.mark.parametrize(("temperature", "share"), [(1, 0.8), (2, 2 / 3), (1e-6, 1)])
    def test_draws_follow_the_temperature_though_all_have_one_seed(self, temperature, share):
        model = with_template(CHATML)
        yes, no = model.tokenizer.convert_tokens_to_ids(["y", "n"])

        def four_to_one(_, __, logits):
            logits.fill_(-1e4)
            logits[..., yes], logits[..., no] = 1.3863, 0

        model.model.lm_head.register_forward_hook(four_to_one)
        asked = [Request("", str(n), temperature, max_tokens=1, seed=0) for n in range(600)]
        counts = Counter(reply.text for reply in generate(model, asked))
        assert counts["y"] + counts["n"] == 600
        assert counts["y"] / 600 == pytest.approx(share, abs=0.055)

    @pytest.mark.parametrize(
        ("script", "options"),
        [
            ("Yes<|im_end|>", {}),
            ("Yes<|im_end|>", {"eos": "<|endoftext|>"}),
            ("Yes<|im_start|><|endoftext|>", {}),
            ("\n\n Yes\n\nQuestion:", {"template": None}),
            ("[THINK]No[/THINK]Yes<|im_end|>", {"added": ["[THINK]", "[/THINK]"]}),
        ],
    )
    def test_a_reply_ends_with_its_turn(self, script, options):
        [reply] = generate(scripted(script, **options), [Request("1", "Why?", max_tokens=20)])
        assert (reply.text, reply.cut_short) == ("Yes", False)
        assert reply.reasoning == ("No" if "added" in options else "")

    def test_a_reply_is_checked_against_its_schema(self):
        class Grade(BaseModel):
            grade: int

        [reply] = generate(scripted('{"grade": 2}<|im_end|>'), [Request("1", "?", schema=Grade)])
        assert reply.parsed == Grade(grade=2)

    def test_batches_shrink_until_they_fit_in_memory(self):
        model, most = with_template(CHATML), [4]
        import torch

        def allocate(_, inputs):
            if len(inputs[0]) > most[0]:
                torch.empty(2**60, dtype=torch.uint8)

        model.model.lm_head.register_forward_pre_hook(allocate)
        asked = [Request(each, each, temperature=1, max_tokens=3, seed=0) for each in PROMPTS]
        roomy, most[0] = replies(model, asked), 1
        assert replies(model, asked) == roomy
        most[0] = 0
        with pytest.raises(OutOfMemory):
            replies(model, asked)

    def test_a_model_that_has_diverged_writes_nothing(self):
        model = with_template(CHATML)
        model.model.model.norm.weight.data[0] = float("nan")
        with pytest.raises(CheckpointError, match="not numbers"):
            replies(model, [Request("1", "Why?")])

    @pytest.mark.slow
    def test_a_real_model_answers_and_stops(self, smol):
        asked = [Request(each, f"What is the capital of {each}?") for each in ("France", "Japan")]
        got = replies(smol, asked)
        assert "Paris" in got["France"].text
        assert "Tokyo" in got["Japan"].text
        assert not got["France"].cut_short
