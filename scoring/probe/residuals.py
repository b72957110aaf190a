"""Read and change a causal model's residual stream, with forward hooks on its blocks.

Layer 0 is what enters the first block, and layer k is what leaves block k. The `hidden_states` of
transformers would not do, since its last entry has been through the final norm.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import torch

from llms.local.checkpoint import Checkpoint
from tabular.errors import InputError

BATCH_TOKENS = 1024

# This gets a layer's number and its stream, of rows by tokens by width, and returns the stream.
Visit = Callable[[int, torch.Tensor], torch.Tensor]


class _AllRead(Exception):
    """This ends a forward pass after the last block, which spares the logits."""


def blocks_of(checkpoint: Checkpoint) -> torch.nn.ModuleList:
    """Return the model's blocks.

    Each architecture has its own name for them, but they are the list with the most weights.
    """
    lists = [each for each in checkpoint.model.modules() if isinstance(each, torch.nn.ModuleList)]
    if not lists:
        raise _no_stream(checkpoint)
    return max(lists, key=lambda each: sum(weights.numel() for weights in each.parameters()))


def stream_in(output: Any) -> torch.Tensor:
    """Return the stream in a block's output, which some blocks pack with other things."""
    return output[0] if isinstance(output, tuple | list) else output


def with_stream(output: Any, stream: torch.Tensor) -> Any:
    return (stream, *output[1:]) if isinstance(output, tuple | list) else stream


@contextmanager
def visiting(blocks: torch.nn.ModuleList, visit: Visit) -> Iterator[None]:
    """Pass every layer's stream through `visit`, in each forward pass within the block."""

    def before(_block: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if args:
            return (visit(0, args[0]), *args[1:]), kwargs
        return args, kwargs | {"hidden_states": visit(0, kwargs["hidden_states"])}

    def after(layer: int, _block: Any, _args: Any, output: Any) -> Any:
        return with_stream(output, visit(layer, stream_in(output)))

    with ExitStack() as hooks:
        hooks.enter_context(blocks[0].register_forward_pre_hook(before, with_kwargs=True))
        for layer, block in enumerate(blocks, start=1):
            hooks.enter_context(block.register_forward_hook(partial(after, layer)))
        yield


def last_token_streams(
    checkpoint: Checkpoint, texts: Sequence[Sequence[int]], advance: Callable[[int], None]
) -> np.ndarray:
    """Return the stream at each text's last token, as an array of texts by layers by width.

    `advance` is told how many texts each batch held.
    """
    blocks, found = blocks_of(checkpoint), None
    for batch in _batches(texts):
        streams = _read(checkpoint, blocks, [texts[index] for index in batch])
        if found is None:
            found = np.empty((len(texts), *streams.shape[1:]), np.float32)
        found[batch] = streams
        advance(len(batch))
    assert found is not None
    return found


def _batches(texts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yield the texts' positions in batches of like length. The longest, which may fail, lead."""
    waiting = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    while waiting:
        size = max(1, BATCH_TOKENS // len(texts[waiting[0]]))
        yield waiting[:size]
        del waiting[:size]


def _read(
    checkpoint: Checkpoint, blocks: torch.nn.ModuleList, texts: Sequence[Sequence[int]]
) -> np.ndarray:
    # No token of a causal model sees what follows it, so any padding on the right will do.
    longest = max(map(len, texts))
    tokens = torch.tensor([[*text, *[text[-1]] * (longest - len(text))] for text in texts])
    rows, ends = list(range(len(texts))), [len(text) - 1 for text in texts]
    layers: list[torch.Tensor] = []
    checkpoint.require_memory(tokens.numel())

    def keep(layer: int, stream: torch.Tensor) -> torch.Tensor:
        if layer != len(layers) or stream.shape[:-1] != tokens.shape:
            raise _no_stream(checkpoint)
        layers.append(stream[rows, ends].float().cpu())
        if layer == len(blocks):
            raise _AllRead
        return stream

    with checkpoint.evaluating(), visiting(blocks, keep), suppress(_AllRead):
        given = tokens.to(checkpoint.device)
        checkpoint.model(input_ids=given, attention_mask=torch.ones_like(given), use_cache=False)
    if len(layers) != len(blocks) + 1 or len({layer.shape for layer in layers}) > 1:
        raise _no_stream(checkpoint)
    streams = torch.stack(layers, dim=1).numpy()
    if not np.isfinite(streams).all():
        raise InputError(
            f"Some activations of {checkpoint.name} are not finite numbers, so its weights are "
            "damaged or its precision is too low."
        )
    return streams


def _no_stream(checkpoint: Checkpoint) -> InputError:
    return InputError(
        f"{checkpoint.name} cannot be probed, since it has no single residual stream that passes "
        "once through a list of blocks."
    )
