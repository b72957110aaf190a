"""Work out the hash that tells one checkpoint's results from another's.

It is taken from what is in memory. Names and dates of files would miss weights that were trained
further, or saved again in the same place.
"""

import hashlib
import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# These differ between copies of one model, and change no result.
_INCIDENTAL = {"_name_or_path", "architectures", "dtype", "transformers_version", "use_cache"}
_ADAPTER_STATE = ("scaling", "active_adapters", "disable_adapters", "merged_adapters")
_LIBRARIES = ("transformers.", "peft.", "torch.")


def of(model: Any, tokenizer: Any, *more: Any) -> str:
    """Return a hash of the weights, precision, settings, adapter, tokenizer and `more`."""
    settings = {
        key: value for key, value in model.config.to_dict().items() if key not in _INCIDENTAL
    }
    parts = [
        f"{type(model).__module__}.{type(model).__name__}",
        settings,
        _weights(model),
        _adapters(model),
        _vocabulary(tokenizer),
        tokenizer.chat_template,
        *more,
    ]
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def is_altered(model: Any) -> bool:
    """Return whether any layer has a hook or a forward pass that is not the libraries' own."""
    return any(map(_is_altered, model.modules()))


def _weights(model: Any) -> dict[str, str]:
    import torch

    state = model.state_dict(keep_vars=True)
    distinct = {id(value): value for value in state.values()}  # Tied weights are read once.
    with ThreadPoolExecutor(min(torch.get_num_threads(), 8)) as pool:
        hashes = dict(zip(distinct, pool.map(_hash, distinct.values()), strict=True))
    return {name: hashes[id(value)] for name, value in state.items()}


def _hash(value: Any) -> str:
    import torch

    try:
        raw = value.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy()
    except (AttributeError, RuntimeError, TypeError):
        return secrets.token_hex(32)  # Some quantized weights do not give up their bytes.
    return f"{value.dtype} {tuple(value.shape)} {hashlib.sha256(raw).hexdigest()}"


def _adapters(model: Any) -> dict[str, list[Any]]:
    """Return how strongly each adapter's layer acts, and whether it is switched on."""
    return {
        name: [getattr(module, state, None) for state in _ADAPTER_STATE]
        for name, module in model.named_modules()
        if type(module).__module__.startswith("peft.")
    }


def _vocabulary(tokenizer: Any) -> Any:
    if not tokenizer.is_fast:
        return sorted(tokenizer.get_vocab().items())
    tokenizer.encode("")  # This clears any padding and truncation that an earlier call left set.
    return tokenizer.backend_tokenizer.to_str()


def _is_altered(module: Any) -> bool:
    hooks = [*module._forward_hooks.values(), *module._forward_pre_hooks.values()]
    return "forward" in vars(module) or any(
        not str(getattr(hook, "__module__", "")).startswith(_LIBRARIES) for hook in hooks
    )
