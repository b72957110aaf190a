"""Put rows of tokens through a model, with each shared start worked out once.

Rows are padded on the right. A causal model's prediction at a token depends on nothing after it,
so padding changes no result, and needs neither a mask nor positions of its own. That holds for
recurrent models and for those with learned positions too.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from llms.local.batches import Branch, Row, Tokens, batch_size, prefix_tree
from llms.local.checkpoint import Checkpoint
from llms.local.errors import OutOfMemory

# The most tokens in a batch, and the number of tokens that take as long as a pass's fixed cost.
CPU_BATCH_TOKENS, CPU_PASS_COST = 2048, 24
GPU_BATCH_TOKENS, GPU_PASS_COST = 16384, 256
KEYS_AND_VALUES = {DynamicLayer, DynamicSlidingWindowLayer}


class Passes:
    """The forward passes of one run. A batch that does not fit in memory halves all later ones."""

    def __init__(self, checkpoint: Checkpoint, batch_tokens: int | None = None) -> None:
        on_cpu = torch.device(checkpoint.device).type == "cpu"
        self.checkpoint = checkpoint
        self.batch_tokens = batch_tokens or (CPU_BATCH_TOKENS if on_cpu else GPU_BATCH_TOKENS)
        self.pass_cost = CPU_PASS_COST if on_cpu else GPU_PASS_COST
        self.longest_shared = self._longest_shared()

    def predictions(self, rows: Sequence[Row]) -> Iterator[tuple[Row, torch.Tensor]]:
        """Yield each row with the log-probabilities of every token that could come next.

        The tensor has one line for the end of the row's context, and one for each token of its
        answer. Rows come in any order.
        """
        shared = [row for row in rows if len(row) <= self.longest_shared]
        whole = [row for row in rows if len(row) > self.longest_shared]
        yield from self._walk(prefix_tree(shared, self.pass_cost), None)
        yield from self._walk(Branch((), whole), None)

    def _walk(
        self, branch: Branch, cache: DynamicCache | None
    ) -> Iterator[tuple[Row, torch.Tensor]]:
        known = len(branch.start)
        rows = sorted(branch.rows, key=len, reverse=True)
        while rows:
            size = batch_size([len(row) for row in rows], self.batch_tokens, self.pass_cost)
            try:
                predictions = self._predict(rows[:size], known, cache)
            except OutOfMemory:
                if size == 1:
                    raise
                self.batch_tokens = size * len(rows[0]) // 2
                continue
            yield from zip(rows[:size], predictions, strict=True)
            del rows[:size]
        for longer in branch.branches:
            self.checkpoint.require_memory(len(longer.start))
            yield from self._walk(longer, self._extended(cache, longer.start[known:]))

    def _predict(
        self, rows: Sequence[Row], known: int, cache: DynamicCache | None
    ) -> list[torch.Tensor]:
        width = len(rows[0])
        self.checkpoint.require_memory(len(rows) * width)
        tokens = [row.tokens[known:] + row.tokens[-1:] * (width - len(row)) for row in rows]
        reads = 1 + max(len(row.answer) for row in rows)
        # Places count from the end, because some adapters put tokens of their own in front.
        places = [
            [min(len(row.context) - 1 + step, len(row) - 1) - width for step in range(reads)]
            for row in rows
        ]
        self.checkpoint.require_memory(len(rows) * width)
        # The caller's code runs between batches, and must find the model as it left it.
        with self.checkpoint.evaluating():
            logits = self._forward(tokens, places, cache, use_cache=cache is not None)[0]
            logprobs = logits.float().log_softmax(-1).cpu()
        return [lines[: 1 + len(row.answer)] for row, lines in zip(rows, logprobs, strict=True)]

    def _extended(self, cache: DynamicCache | None, tokens: Tokens) -> Any:
        """Return the cache that follows from this one after the tokens."""
        with self.checkpoint.evaluating():
            return self._forward([tokens], [[-1]], cache, use_cache=True)[1]

    def _forward(
        self,
        tokens: Sequence[Tokens],
        places: Sequence[Sequence[int]],
        cache: DynamicCache | None,
        *,
        use_cache: bool,
    ) -> tuple[torch.Tensor, Any]:
        """Return the logits at each row's places, and the new cache. `cache` is left as it was."""
        model, device = self.checkpoint.model, self.checkpoint.device
        past = {}
        if cache is not None:
            past["cache"] = copy.deepcopy(cache)
            past["cache"].batch_repeat_interleave(len(tokens))
        wanted = (torch.arange(len(tokens))[:, None], torch.tensor(places))
        was_narrowed = False

        # Narrowing the input of the output layer leaves the model to scale or cap its own logits.
        # `logits_to_keep` would do that too, but only for the same places in every row.
        def narrow(_: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> tuple[Any, ...]:
            nonlocal was_narrowed
            was_narrowed = True
            return (inputs[0][wanted], *inputs[1:])

        # A model's own code may name no output layer, or use only its weights.
        head = model.get_output_embeddings()
        with nullcontext() if head is None else head.register_forward_pre_hook(narrow):
            output = model(
                input_ids=torch.tensor(tokens, device=device), use_cache=use_cache, **past
            )
        logits = output.logits if was_narrowed else output.logits[wanted]
        return logits, output.get("cache")

    def _longest_shared(self) -> float:
        """Return the length up to which a row gives the same result when its start is cached.

        That is 0 unless the model's whole state is attention's keys and values, since some
        recurrent models, such as Mamba, give wrong results when they go on from a cache by several
        tokens at once.
        """
        model = self.checkpoint.model
        try:
            cache = self._extended(None, (0,))
            if type(cache) is not DynamicCache or not {*map(type, cache.layers)} <= KEYS_AND_VALUES:
                return 0
            # An adapter may add tokens at each pass, and a model's own code may ignore the cache.
            if cache.get_seq_length() != 1 or self._extended(cache, (0,)).get_seq_length() != 2:
                return 0
        except OutOfMemory:
            raise
        except Exception:  # A model that fails only with a cache can still be read without one.
            return 0
        # LongRoPE encodes every position differently once a sequence passes this length.
        rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":
            return rope["original_max_position_embeddings"]
        return float("inf")
