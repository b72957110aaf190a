"""Choose the device on which a checkpoint runs, and its precision."""

from typing import Any

from llms.local.errors import CheckpointError

PRECISIONS = ("float32", "bfloat16", "float16")


def choose(name: str | None) -> Any:
    """Return the device that is named, or else a GPU if there is one, or else the CPU."""
    import torch

    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise CheckpointError(
            f"PyTorch {torch.__version__} cannot use the device '{name}' here; name another, such "
            "as cpu, or install a build of PyTorch for that device."
        ) from error
    return torch.device(name)


def precision(asked: Any, device: Any, config: Any) -> Any:
    """Return the type asked for, or else float32 on a CPU and the checkpoint's own on a GPU.

    Most CPUs are slow at 16 bits, and those blur probabilities from about the second digit.
    """
    import torch

    if asked is None:
        own = str(config.dtype).removeprefix("torch.")
        asked = own if device.type != "cpu" and own in PRECISIONS else "float32"
    if (name := str(asked).removeprefix("torch.")) not in PRECISIONS:
        raise CheckpointError(f"The precision must be one of {', '.join(PRECISIONS)}, not {name}.")
    return getattr(torch, name)
