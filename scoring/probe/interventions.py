"""Ask a model what it would answer if the stream at its prompt's last token were moved.

A change at the last token alters nothing before it and nothing below its layer. So the prompt is
read once, each change is one row of one token on the prompt's cache, and blocks below the changes
of a pass are not run again.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch

from llms.local.checkpoint import Checkpoint
from scoring.probe.residuals import blocks_of, stream_in, visiting, with_stream

# Each row of a pass has its own copy of the prompt's cache. This bounds their tokens in all.
CACHED_TOKENS = 6144
_NO_CACHE = "its architecture has no cache from which several runs can go on"


class Unpatchable(Exception):
    """The model can be read but not patched. The message is a clause that says why."""


class Decision:
    """This is a model at the token where it chooses between two answers.

    Attributes:
        streams: The residual stream at that token, as layers by width.
        log_odds: The log-odds of the first answer against the second.
        mass: The probability of either answer.
    """

    def __init__(
        self, checkpoint: Checkpoint, prompt: Sequence[int], answers: tuple[int, int]
    ) -> None:
        self._checkpoint, self._prompt, self._answers = checkpoint, prompt, list(answers)
        self._blocks = blocks_of(checkpoint)
        self._outputs: list[Any] = []
        streams = []

        def keep(_layer: int, stream: torch.Tensor) -> torch.Tensor:
            streams.append(stream[0, -1].float().cpu())
            return stream

        with checkpoint.evaluating():
            start = torch.tensor([prompt[:-1]], device=checkpoint.device)
            self._cache = checkpoint.model.base_model(input_ids=start, use_cache=True).get("cache")
            if not hasattr(self._cache, "reorder_cache"):
                raise Unpatchable(_NO_CACHE)
            with visiting(self._blocks, keep), self._recording():
                self._logits = self._last_step(rows=1)[0]
        self.streams: np.ndarray = torch.stack(streams).numpy()
        self.log_odds = float(self._log_odds(self._logits))
        self.mass = float(self._logits.softmax(-1)[self._answers].sum())

    def verify(self) -> None:
        """Raise Unpatchable unless going on from the cache gives what a plain pass gives."""
        with self._checkpoint.evaluating():
            tokens = torch.tensor([self._prompt], device=self._checkpoint.device)
            output = self._checkpoint.model(input_ids=tokens, use_cache=False)
        self._require_own(output.logits[0, -1].float().cpu())

    def moved(self, steps: np.ndarray) -> np.ndarray:
        """Return the log-odds after each step, with each taken by itself at its own layer.

        Args:
            steps: What is added to the stream, as layers by steps by width.

        Returns:
            An array of layers by steps.
        """
        layers, count, _ = steps.shape
        at_once = max(1, CACHED_TOKENS // (count * len(self._prompt)))
        with self._checkpoint.evaluating():
            passes = [
                self._pass(lowest, torch.as_tensor(steps[lowest : lowest + at_once]))
                for lowest in range(0, layers, at_once)
            ]
        return np.concatenate(passes)

    def _pass(self, lowest: int, steps: torch.Tensor) -> np.ndarray:
        """Take the steps of some adjoining layers, with a last row that is left as it is."""
        layers, count, _ = steps.shape
        rows = layers * count + 1
        self._checkpoint.require_memory(rows * len(self._prompt))

        def move(layer: int, stream: torch.Tensor) -> torch.Tensor:
            if 0 <= (own := layer - lowest) < layers:
                stream = stream.clone()
                stream[own * count : (own + 1) * count, -1] += steps[own].to(stream)
            return stream

        # Where later blocks use the keys of earlier ones, as in Gemma 4, those have to be run.
        config = self._checkpoint.model.config.get_text_config()
        skipped = 0 if getattr(config, "num_kv_shared_layers", 0) else lowest
        with self._replaying(skipped, rows), visiting(self._blocks, move):
            logits = self._last_step(rows)
        self._require_own(logits[-1])
        # A batch rounds otherwise than a single row, so each change is taken within the batch.
        log_odds = self._log_odds(logits).double().numpy()
        return self.log_odds + (log_odds[:-1] - log_odds[-1]).reshape(layers, count)

    def _require_own(self, logits: torch.Tensor) -> None:
        """Refuse a model whose unpatched logits depend on the way in which they are reached."""
        rounding = max(1e-3, 32 * torch.finfo(self._checkpoint.model.dtype).eps)
        if (logits - self._logits).norm() > rounding * self._logits.norm():
            raise Unpatchable(_NO_CACHE)

    def _last_step(self, rows: int) -> torch.Tensor:
        """Return the logits after the prompt's last token, for so many copies of the prompt."""
        tokens = torch.tensor([self._prompt[-1:]] * rows, device=self._checkpoint.device)
        cache = deepcopy(self._cache)
        cache.reorder_cache(tokens.new_zeros(rows))
        output = self._checkpoint.model(input_ids=tokens, cache=cache, use_cache=True)
        return output.logits[:, -1].float().cpu()

    def _log_odds(self, logits: torch.Tensor) -> torch.Tensor:
        first, second = self._answers
        return logits[..., first] - logits[..., second]

    @contextmanager
    def _recording(self) -> Iterator[None]:
        def record(_block: Any, _args: Any, output: Any) -> None:
            self._outputs.append(with_stream(output, stream_in(output).clone()))

        with ExitStack() as hooks:
            for block in self._blocks:
                hooks.enter_context(block.register_forward_hook(record))
            yield

    @contextmanager
    def _replaying(self, count: int, rows: int) -> Iterator[None]:
        """Have the first blocks give their recorded outputs, and do no work."""

        def replay(output: Any, *_args: Any, **_kwargs: Any) -> Any:
            return with_stream(output, stream_in(output).repeat(rows, 1, 1))

        # A block may have a `forward` of its own already, as when a model spans several devices.
        blocks = [(block, vars(block).get("forward")) for block in list(self._blocks)[:count]]
        try:
            for (block, _), output in zip(blocks, self._outputs, strict=False):
                block.forward = partial(replay, output)
            yield
        finally:
            for block, own in blocks:
                vars(block).pop("forward", None)
                if own:
                    block.forward = own
