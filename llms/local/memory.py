"""Check that there is memory for a model and its passes, and turn a lack of it into one sentence.

Linux grants more memory than it has, and kills the process that then uses it. So the need is
estimated beforehand, and an allocator's error is only the second line of defence.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from llms.local.errors import OutOfMemory

# Only CUDA's allocator has an exception of its own. The others raise a plain RuntimeError.
_EXHAUSTED = re.compile(
    r"out of memory|can(?:'t|not) allocate memory|not enough memory|bad_alloc"
    r"|invalid buffer size|ALLOC_FAILED",
    re.I,
)
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# Each version of control groups has its folder, its file for the limit and its word for the use.
_VERSIONS = {
    "": ("", "memory.max", "anon"),
    "memory": ("memory", "memory.limit_in_bytes", "total_rss"),
}
_SPARE = 1.1  # Loading converts the weights one at a time, and holds both forms of that one.


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an error says that the CPU's or a GPU's memory ran out."""
    if isinstance(error, RuntimeError | OSError):
        return bool(_EXHAUSTED.search(str(error)))
    return isinstance(error, MemoryError | OutOfMemory)


@contextmanager
def explained(name: str, device: object) -> Iterator[None]:
    """Raise OutOfMemory in place of an allocator's own error."""
    try:
        yield
    except (RuntimeError, OSError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise OutOfMemory(
            f"{name} ran out of memory on {device}; free some, or use a smaller model, a lower "
            "precision or another device."
        ) from error


def require_for_weights(name: str, count: int, dtype: Any, device: Any) -> None:
    """Raise OutOfMemory unless so many weights of that type fit on the device."""
    needed, there = count * dtype.itemsize * _SPARE, free(device)
    if needed > there:
        fits_halved = dtype.itemsize == 4 and needed / 2 < there
        advice = "the precision bfloat16, which needs half" if fits_halved else "a smaller model"
        raise OutOfMemory(
            f"{name} needs about {_size(needed)} of memory on {device}, but only {_size(there)} is "
            f"free; free some, or use {advice}."
        )


def require_for_pass(name: str, model: Any, tokens: int) -> None:
    """Raise OutOfMemory if a CPU has no room for a pass that holds so many tokens at once.

    Each token has a key and a value at every layer, and one layer's intermediate results.
    """
    if model.device.type != "cpu":
        return  # A GPU's allocator refuses in time.
    config = model.config.get_text_config()
    width, heads = getattr(config, "hidden_size", 0), getattr(config, "num_attention_heads", 0)
    shared = getattr(config, "num_key_value_heads", None)
    share = shared / heads if isinstance(shared, int) and isinstance(heads, int) and heads else 1
    per_token = width * (2 * share * getattr(config, "num_hidden_layers", 0) + 12)
    needed, there = tokens * per_token * model.dtype.itemsize, free(model.device)
    if needed > there:
        raise OutOfMemory(
            f"{name} needs about {_size(needed)} of memory to read {tokens:,} tokens, but only "
            f"{_size(there)} is free; free some, or use a smaller model or a lower precision."
        )


def free(device: Any) -> float:
    """Return the bytes that can still be had on a device, within any container's or job's limit."""
    import psutil
    import torch

    if device.type == "cuda":
        kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + kept
    if device.type not in ("cpu", "mps"):  # Apple's GPU shares the machine's memory.
        return float("inf")
    return min([psutil.virtual_memory().available + psutil.swap_memory().free, *_left_in_groups()])


def _left_in_groups() -> Iterator[int]:
    """Yield what is left under each limit of Linux's control groups that binds this process."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _VERSIONS:
            continue
        root, limit, word = _VERSIONS[controller]
        own = PurePosixPath(path.lstrip("/"))
        for folder in (_GROUPS / root / each for each in (own, *own.parents)):
            with suppress(OSError, ValueError, KeyError):  # It has no limit, or is out of sight.
                most = int((folder / limit).read_text())
                used = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield max(most - int(used[word]), 0)


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
