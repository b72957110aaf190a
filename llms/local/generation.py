"""Have a checkpoint write its replies, in batches of prompts of like length."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from random import Random
from typing import Any

from llms.chat import Reply, Request
from llms.dialect import turns
from llms.local import chat
from llms.local.checkpoint import Checkpoint
from llms.local.errors import CheckpointError, OutOfMemory, PromptTooLong
from llms.replies.reasoning import split_reasoning
from llms.replies.structured import checked

BATCH_TOKENS = 8192  # of prompts, padding and replies together
_MOST_ROWS = 32
# A base model has no turn to end, so its answer is its first paragraph.
_PARAGRAPH = re.compile(r"\s*(\S.*?)\n[ \t]*\n", re.S)


@dataclass
class _Draft:
    """Holds one reply while it is being written."""

    request: Request
    prompt: list[int]
    limit: int
    written: list[int] = field(default_factory=list)
    has_ended: bool = False

    def __post_init__(self) -> None:
        # The prompt is part of the seed, so that requests with one seed are still independent.
        seed = self.request.seed
        self.chance = Random(None if seed is None else f"{seed} {self.prompt}")


def generate(
    checkpoint: Checkpoint, requests: Sequence[Request], *, batch_tokens: int = BATCH_TOKENS
) -> Iterator[Reply]:
    """Yield a reply to each request, in any order.

    Tokens are drawn from the model's whole distribution at the request's temperature, whatever
    the checkpoint's own settings for sampling. A seeded reply does not depend on its batch. A
    reply that meets `max_tokens` or the end of the context is cut short.

    Raises:
        PromptTooLong: A prompt leaves no room for a reply. This comes before any is written.
        OutOfMemory: There is too little memory for even one prompt at a time.
    """
    prompts = _encoded(checkpoint, requests)
    ends = checkpoint.end_tokens

    def limit(index: int) -> int:
        wanted, context = requests[index].max_tokens, checkpoint.context_length
        return min(wanted, context - len(prompts[index])) if context else wanted

    waiting = sorted(range(len(requests)), key=lambda index: (limit(index), len(prompts[index])))
    while waiting:
        most, width = limit(waiting[-1]), len(prompts[waiting[-1]])
        rows = min(max(batch_tokens // (width + most), 1), _MOST_ROWS)
        drafts = [
            _Draft(requests[index], prompts[index], most)
            for index in waiting[-rows:]
            if limit(index) == most
        ]
        try:
            checkpoint.require_memory(len(drafts) * (width + most))
            with checkpoint.evaluating():
                _write(checkpoint, drafts, ends)
        except OutOfMemory:
            if len(drafts) == 1:
                raise
            batch_tokens = len(drafts) // 2 * (width + most)
            continue
        del waiting[-len(drafts) :]
        yield from (_reply(checkpoint, draft, ends) for draft in drafts)


def _encoded(checkpoint: Checkpoint, requests: Sequence[Request]) -> dict[int, list[int]]:
    prompts: dict[int, list[int]] = {}
    for system in dict.fromkeys(request.system for request in requests):
        places = [index for index, request in enumerate(requests) if request.system == system]
        said = [turns(requests[index]) for index in places]
        try:
            tokens = chat.encode(checkpoint, said, system=system, room=1)
        except PromptTooLong as error:
            error.index = places[error.index]
            raise
        prompts.update(zip(places, tokens, strict=True))
    return prompts


def _write(checkpoint: Checkpoint, drafts: list[_Draft], ends: set[int]) -> None:
    """Write the drafts. transformers runs the model and its cache, and we choose each token."""
    import torch
    from transformers import GenerationConfig

    def choose(_: Any, logits: Any) -> Any:
        if not logits.amax(-1).isfinite().all():
            raise CheckpointError(
                f"{checkpoint.name} gave outputs that are not numbers; its weights may have "
                "diverged, or it may need a higher precision."
            )
        chosen = _draw(logits, drafts)
        for draft, token in zip(drafts, chosen.flatten().tolist(), strict=True):
            if not draft.has_ended:
                draft.written.append(token)
                draft.has_ended = token in ends or bool(_paragraph(checkpoint, draft.written))
        return torch.full_like(logits, -torch.inf).scatter(1, chosen, 0.0)

    def have_ended(*_: Any, **__: Any) -> Any:
        return torch.tensor([draft.has_ended for draft in drafts], device=checkpoint.device)

    width = max(len(draft.prompt) for draft in drafts)
    padded = [[-1] * (width - len(draft.prompt)) + draft.prompt for draft in drafts]
    tokens = torch.tensor(padded, device=checkpoint.device)
    # This copy shares the weights, but not the checkpoint's penalties, beams or forced tokens.
    model = copy(checkpoint.model)
    model.generation_config = GenerationConfig(max_new_tokens=drafts[0].limit, use_cache=True)
    type(model).generate(
        model,
        tokens.clamp(min=0),
        attention_mask=(tokens >= 0).long(),
        generation_config=model.generation_config,
        logits_processor=[choose],
        stopping_criteria=[have_ended],
        synced_gpus=False,
    )


def _draw(logits: Any, drafts: list[_Draft]) -> Any:
    """Return a column with the next token of each draft, by inverting its distribution."""
    import torch

    chosen = logits.argmax(-1, keepdim=True)
    for row, draft in enumerate(drafts):
        if temperature := draft.request.temperature:
            below = ((logits[row] - logits[row].max()) / temperature).exp().cumsum(0)
            chosen[row] = torch.searchsorted(below, below[-1] * (1 - draft.chance.random()))
    return chosen


def _paragraph(checkpoint: Checkpoint, tokens: list[int]) -> str:
    """Return a base model's first paragraph, once it is complete."""
    found = not checkpoint.is_chat and _PARAGRAPH.match(checkpoint.tokenizer.decode(tokens))
    return found[1] if found else ""


def _reply(checkpoint: Checkpoint, draft: _Draft, ends: set[int]) -> Reply:
    tokenizer, cut_short = checkpoint.tokenizer, not draft.has_ended
    tokens = [token for token in draft.written if token not in ends]
    # Special tokens stay until the reasoning is split off, since they may be what marks it.
    whole = _paragraph(checkpoint, tokens) or tokenizer.decode(tokens)
    reasoning, text = split_reasoning(whole.replace("\0", ""), cut_short=cut_short)
    added = tokenizer.added_tokens_decoder
    for token in added.keys() & tokens:
        if added[token].special:
            text = text.replace(added[token].content, "")
    reply = Reply(
        draft.request,
        text.strip(),
        checkpoint.name,
        cut_short=cut_short,
        prompt_tokens=len(draft.prompt),
        completion_tokens=len(draft.written),
        reasoning=reasoning,
    )
    return checked(reply)
