"""Read a checkpoint's settings and weights, and refuse any that would score wrongly."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pickle import UnpicklingError
from typing import Any

from llms.local import architectures, memory, sources
from llms.local.errors import CheckpointError, first_sentence
from llms.local.sources import Source
from tabular.messages import flag, message


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever the libraries raise for files that they cannot use into one sentence."""
    try:
        yield
    except CheckpointError:
        raise
    except Exception as error:  # safetensors and tokenizers raise direct subclasses of Exception.
        raise sources.hub_error(name, error) or _unreadable(name, error) from error


def read_config(name: str, source: Source, *, trust_remote_code: bool) -> Any:
    """Return the settings of a causal language model. No weights are downloaded for this."""
    from transformers import AutoConfig

    config = AutoConfig.from_pretrained(
        source.place, **source.options, trust_remote_code=trust_remote_code
    )
    if not trust_remote_code:  # These may name kernels to download and run.
        config._attn_implementation = config._experts_implementation = None
    architectures.require_causal(name, config, config.architectures or [])
    return config


def read_model(
    name: str, source: Source, config: Any, *, device: Any, dtype: Any, trust_remote_code: bool
) -> Any:
    """Return the model on its device, if it fits there and the files hold every weight."""
    import torch
    from transformers import AutoModelForCausalLM

    is_quantized = bool(getattr(config, "quantization_config", None))
    if not is_quantized:  # Otherwise its size is the quantizer's to say.
        with torch.device("meta"):
            outline = AutoModelForCausalLM.from_config(
                deepcopy(config), trust_remote_code=trust_remote_code
            )
        memory.require_for_weights(name, outline.num_parameters(), dtype, device)
    model, report = AutoModelForCausalLM.from_pretrained(
        source.place,
        **source.options,
        config=config,
        dtype=dtype,
        device_map=device,
        trust_remote_code=trust_remote_code,
        weights_only=True,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
    )
    if lacking := sorted(
        [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    ):
        raise CheckpointError(
            f"{name} lacks {len(lacking):,} of the weights that its {sources.CONFIG} calls for, "
            f"such as {lacking[0]}, and they would be random; save the whole language model again."
        )
    if device.type == "cpu" and not is_quantized:
        # The weights may still be a view of their file, and would change if it were overwritten.
        for weight in model.parameters():
            weight.data = weight.data.clone()
    return model


def _unreadable(name: str, error: Exception) -> CheckpointError:
    if isinstance(error, UnpicklingError) and "Unsupported global" in str(error):
        return CheckpointError(
            f"{name} has its weights in a pickle that would run code; save them as safetensors."
        )
    if isinstance(error, UnpicklingError) or type(error).__name__ == "SafetensorError":
        return CheckpointError(
            f"A file of weights in {name} is damaged or incomplete; copy or download it again."
        )
    if "trust_remote_code" in str(error):
        said = f"{name} needs Python code of its own; if you trust its makers, allow that to run"
        return CheckpointError(message(said, flag("--trust-remote-code"), "."))
    if isinstance(error, OSError) and "gguf" in name.lower():
        return sources.gguf_error(name)
    return CheckpointError(f"{name} could not be loaded: {first_sentence(error)}.")
