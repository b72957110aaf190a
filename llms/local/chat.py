"""Turn prompts into the tokens after which a chat model or a base model starts its answer."""

import re
from collections.abc import Sequence
from itertools import chain, cycle, islice
from typing import Any, Protocol

from llms.local.errors import CheckpointError, PromptTooLong, first_sentence

# A prompt, or what the user and the model say in turn, ending with the user.
Prompt = str | Sequence[str]

# Marks where a text is cut before it is tokenized. Unicode keeps this code point for such uses.
_CUT = "\uffff"
_BRACKETED = re.compile(r"[<\[◁].+[>\]▷]")
# Templates that can leave reasoning out do so when they are given one of these.
_NO_THINKING = {"enable_thinking": False, "thinking": False}
_OPEN_THOUGHT = re.compile(r"<((?:seed:)?think(?:ing)?)>\s*\Z")
_FINAL_CHANNEL = "<|channel|>final<|message|>"
_ANSWER = "Answer:"
_TEXTS_AT_ONCE = 256


class Reader(Protocol):
    """This is what encoding needs to know of a checkpoint. It does not need the weights."""

    @property
    def name(self) -> str: ...
    @property
    def tokenizer(self) -> Any: ...
    @property
    def is_chat(self) -> bool: ...
    @property
    def context_length(self) -> int | None: ...


def encode(
    checkpoint: Reader,
    prompts: Sequence[Prompt],
    *,
    system: str = "",
    opening: str = "",
    room: int = 0,
) -> list[list[int]]:
    """Return the tokens of each prompt, up to where its answer starts.

    Text that spells one of the model's own marks, such as `<|im_end|>`, is encoded as plain text,
    so nothing in an item can end a turn.

    Args:
        checkpoint: The model whose template and tokenizer are used.
        prompts: What the user says.
        system: A system prompt.
        opening: Text to put at the start of each answer.
        room: How many tokens must still fit in the context after each prompt.

    Raises:
        PromptTooLong: A prompt leaves less room than that. Nothing is ever truncated.
    """
    tokenizer = checkpoint.tokenizer
    marks = _marks(tokenizer)
    first = [] if checkpoint.is_chat else _leading_tokens(tokenizer)

    def plain(text: str) -> str:
        return marks.sub(lambda start: start[0] + _CUT, text.replace(_CUT, ""))

    if _CUT not in render(checkpoint, _CUT):
        raise CheckpointError(f"The chat template of {checkpoint.name} leaves the prompt out.")
    system, opening = plain(system), plain(opening)
    texts = (
        render(checkpoint, [*map(plain, _turns(prompt))], system=system, opening=opening)
        for prompt in prompts
    )
    encoded: list[list[int]] = []
    while some := [text.split(_CUT) for text in islice(texts, _TEXTS_AT_ONCE)]:
        pieces = iter(_tokens(tokenizer, list(chain.from_iterable(some))))
        encoded += [list(chain(first, *islice(pieces, len(parts)))) for parts in some]
    for index, tokens in enumerate(encoded):
        require_fit(checkpoint, len(tokens) + room, index)
    return encoded


def render(checkpoint: Reader, prompt: Prompt, *, system: str = "", opening: str = "") -> str:
    """Return a prompt as the model reads it. Only `encode` keeps the marks in it plain text.

    A chat model gets its own template, with any reasoning turned off or closed. A base model gets
    the system prompt, the prompt and `Answer:`, with blank lines between them.
    """
    turns = _turns(prompt)
    if not checkpoint.is_chat:
        said = [f"{_ANSWER} {text}" if place % 2 else text for place, text in enumerate(turns)]
        answer = f"{_ANSWER} {opening}" if opening else _ANSWER
        return "\n\n".join([*filter(None, [system]), *said, answer])
    from jinja2 import TemplateError

    try:
        text = _in_template(checkpoint.tokenizer, turns, system)
    except (TemplateError, TypeError, ValueError) as error:
        cause = first_sentence(error)
        raise CheckpointError(f"The chat template of {checkpoint.name} failed: {cause}.") from error
    return _answer_next(checkpoint.tokenizer, text) + opening


def end_of_turn(checkpoint: Reader) -> int | None:
    """Return the token that a chat template puts after the model's turn, if it has one."""
    if not checkpoint.is_chat:
        return None
    try:
        after = render(checkpoint, ["?", _CUT, "?"]).partition(_CUT)[2].lstrip()
    except CheckpointError:  # Some templates take a single turn only.
        return None
    tokenizer = checkpoint.tokenizer
    if not _marks(tokenizer).match(after):
        return None
    added = tokenizer.added_tokens_decoder
    return next((token for token in _tokens(tokenizer, [after])[0] if token in added), None)


def require_fit(checkpoint: Reader, length: int, index: int) -> None:
    """Raise PromptTooLong for the prompt at `index` if the model cannot take `length` tokens."""
    if (most := checkpoint.context_length) and length > most:
        raise PromptTooLong(
            f"A prompt and its answer need {length:,} tokens, but {checkpoint.name} takes at most "
            f"{most:,}; shorten the prompt, or use a model with a longer context.",
            index,
        )


def _turns(prompt: Prompt) -> list[str]:
    return [prompt] if isinstance(prompt, str) else list(prompt)


def _in_template(tokenizer: Any, turns: list[str], system: str) -> str:
    """Apply the template. If it refuses or drops a system prompt, that starts the first turn."""
    from jinja2 import TemplateError

    def apply(*messages: tuple[str, str]) -> str:
        return tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in messages],
            tokenize=False,
            add_generation_prompt=True,
            **_NO_THINKING,
        )

    messages = list(zip(cycle(("user", "assistant")), turns))
    if not system:
        return apply(*messages)
    try:
        if _CUT in apply(("system", _CUT), ("user", "?")):
            return apply(("system", system), *messages)
    except TemplateError:
        pass
    return apply(("user", f"{system}\n\n{turns[0]}"), *messages[1:])


def _answer_next(tokenizer: Any, text: str) -> str:
    """Close any reasoning that a template insists on, so that the answer comes next."""
    if thought := _OPEN_THOUGHT.search(text):
        return f"{text}\n</{thought[1]}>\n\n"
    if text.endswith("<|start|>assistant") and _FINAL_CHANNEL in str(tokenizer.chat_template):
        return text + _FINAL_CHANNEL
    return text


def _marks(tokenizer: Any) -> re.Pattern[str]:
    """Return a pattern for the first character of each token that structures a conversation.

    Some, such as Qwen's `<think>`, are not declared special, and are known by their brackets.
    """
    added = tokenizer.added_tokens_decoder.values()
    marks = {each.content for each in added if each.special or _BRACKETED.fullmatch(each.content)}
    marks.update(tokenizer.all_special_tokens)
    spelled = "|".join(re.escape(mark) for mark in sorted(marks) if len(mark.strip()) > 1)
    return re.compile(f"(?={spelled or '(?!)'}).", re.S)


def _leading_tokens(tokenizer: Any) -> list[int]:
    """Return what the tokenizer puts before a text. Any end token that it adds is left out."""
    bare, marked = (tokenizer.encode("a", add_special_tokens=add) for add in (False, True))
    return marked[: marked.index(bare[0])]


def _tokens(tokenizer: Any, texts: list[str]) -> list[list[int]]:
    return tokenizer(texts, add_special_tokens=False, split_special_tokens=False, verbose=False)[
        "input_ids"
    ]
