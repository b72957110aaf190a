"""Hold a language model and its tokenizer, loaded from files or borrowed from the caller."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from llms.local import (
    adapters,
    architectures,
    chat,
    devices,
    extra,
    fingerprint,
    memory,
    quiet,
    sources,
    tokenizer_files,
    weights,
)
from llms.local.errors import CheckpointError


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Holds a causal language model of transformers, ready to be asked."""

    model: Any = field(repr=False)
    tokenizer: Any = field(repr=False)
    name: str
    is_borrowed: bool = False  # whether the model is the caller's own

    def __post_init__(self) -> None:
        # Some tokenizers have special tokens that their model lacks, and that no prompt can hold.
        known = len(self.model.get_input_embeddings().weight)
        if len(self.tokenizer) <= known:
            return
        added, frame = self.tokenizer.added_tokens_decoder, chat.render(self, "?", system="?")
        if any(
            token not in added or not added[token].special or added[token].content in frame
            for token in range(known, len(self.tokenizer))
        ):
            raise CheckpointError(
                f"The tokenizer of {self.name} has {len(self.tokenizer):,} tokens, but the model "
                f"only {known:,}; use the tokenizer that the model was trained with."
            )

    @property
    def device(self) -> Any:
        """The device on which the model takes its tokens."""
        return self.model.device

    @property
    def precision(self) -> str:
        """The type of the weights, such as `float32`."""
        return str(self.model.dtype).removeprefix("torch.")

    @property
    def context_length(self) -> int | None:
        """The most tokens that the model takes, or None if it states no limit."""
        config = self.model.config.get_text_config()
        return getattr(config, "max_position_embeddings", getattr(config, "max_seq_len", None))

    @property
    def is_chat(self) -> bool:
        return bool(self.tokenizer.chat_template)

    @property
    def end_tokens(self) -> set[int]:
        """The tokens that end a reply. A tuned model's settings often lack its template's."""
        ends = [chat.end_of_turn(self)]
        for holder in (self.tokenizer, self.model.config, self.model.generation_config):
            named = getattr(holder, "eos_token_id", None)
            ends += named if isinstance(named, list | tuple) else [named]
        return {token for token in ends if token is not None}

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides the results. It reads every weight, so ask once a run.

        The caller's own hooks can change what a borrowed model does in ways that no hash sees. Such
        a model gets a new fingerprint each time, so that nothing is ever reused for it.
        """
        if self.is_borrowed and fingerprint.is_altered(self.model):
            return secrets.token_hex(32)
        frame = chat.render(self, "?")  # Some templates put today's date in.
        return fingerprint.of(self.model, self.tokenizer, frame, sorted(self.end_tokens))

    def require_memory(self, tokens: int) -> None:
        """Raise OutOfMemory if a pass over so many tokens would get this process killed."""
        memory.require_for_pass(self.name, self.model, tokens)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Run the model without dropout, gradients or autocast, and then leave all as it was."""
        import torch

        # The flags are set directly, since some layers change their weights in `eval`.
        training = [module for module in self.model.modules() if module.training]
        try:
            for module in training:
                module.training = False
            with (
                torch.no_grad(),
                torch.autocast(self.device.type, enabled=False),
                torch.random.fork_rng(devices=[]),
                quiet.libraries(),
                memory.explained(self.name, self.device),
            ):
                yield
        finally:
            for module in training:
                module.training = True


def load(
    name_or_folder: str | Path,
    *,
    tokenizer: Any = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
) -> Checkpoint:
    """Load a model or a LoRA adapter. Its settings are checked before any weights are fetched.

    Args:
        name_or_folder: A folder, or a name on Hugging Face.
        tokenizer: A tokenizer, or its name or folder, for a checkpoint that has none of its own.
            The default is that of the checkpoint's training run or base model.
        device: A device of PyTorch's. The default is a GPU if there is one.
        dtype: The precision. The default is float32 on a CPU, and the checkpoint's own on a GPU.
        trust_remote_code: Whether code that comes with the checkpoint may run.

    Raises:
        CheckpointError: The checkpoint cannot be found, trusted, fitted in memory or scored.
    """
    extra.require()
    import torch

    name, trust = str(name_or_folder), {"trust_remote_code": trust_remote_code}
    place = devices.choose(device)
    with (
        quiet.loading(**trust),
        weights.explained(name),
        memory.explained(name, place),
        torch.random.fork_rng(devices=[]),
    ):
        source, adapter, base, config = _find(name, **trust)
        precision = devices.precision(dtype, place, config)
        tokenizer = tokenizer_files.find(name, source, base, tokenizer, **trust)
        model = weights.read_model(name, base, config, device=place, dtype=precision, **trust)
        if adapter:
            model = adapters.attach(name, source, adapter, model)
    return _tried(Checkpoint(model.eval(), tokenizer, name))


def check(
    name_or_folder: str | Path, *, tokenizer: Any = None, trust_remote_code: bool = False
) -> None:
    """Raise what `load` would for a missing, gated or unsuitable model. It reads no weights."""
    extra.require()
    name = str(name_or_folder)
    with quiet.loading(trust_remote_code=trust_remote_code), weights.explained(name):
        source, _, base, _ = _find(name, trust_remote_code=trust_remote_code)
        tokenizer_files.find(name, source, base, tokenizer, trust_remote_code=trust_remote_code)


def of(model: Any, tokenizer: Any = None) -> Checkpoint:
    """Borrow a model that is in memory, such as one in training. Nothing of the caller's changes.

    Args:
        model: A causal language model of transformers. It may be inside a PeftModel,
            DistributedDataParallel or `torch.compile`.
        tokenizer: Its tokenizer, or a name or folder that has it. The default is the one from
            where the model was loaded.
    """
    if isinstance(model, Checkpoint):
        return model
    extra.require()
    model = _unwrapped(model)
    name = f"{model.name_or_path or type(model).__name__} (in memory)"
    architectures.require_causal(name, model.config, [type(model).__name__])
    if not model.can_generate():
        raise CheckpointError(f"{name} has no head for text; load it with AutoModelForCausalLM.")
    if any(map(_is_elsewhere, model.parameters())):
        raise CheckpointError(
            f"The weights of {name} are sharded or offloaded; save it, and score the folder."
        )
    tokenizer = tokenizer_files.for_model(name, model, tokenizer)
    return _tried(Checkpoint(model, tokenizer, name, is_borrowed=True))


def _tried(checkpoint: Checkpoint) -> Checkpoint:
    """Return the checkpoint, once its model has shown that it is causal."""
    with checkpoint.evaluating():
        architectures.require_no_lookahead(checkpoint.name, checkpoint.model)
    return checkpoint


def _find(name: str, *, trust_remote_code: bool) -> tuple[sources.Source, Any, sources.Source, Any]:
    """Return the source, any adapter's settings, and the whole model's source and config."""
    source = sources.model(name)
    adapter = adapters.read(name, source)
    base = adapters.base(name, adapter) if adapter else source
    return (
        source,
        adapter,
        base,
        weights.read_config(name, base, trust_remote_code=trust_remote_code),
    )


def _unwrapped(model: Any) -> Any:
    """Return the model inside the wrappers of training.

    A pass through DistributedDataParallel would wait for the other processes, and a compiled model
    would compile again for each new shape.
    """
    from transformers import PreTrainedModel

    given = type(model).__name__
    while not isinstance(model, PreTrainedModel):
        inside = getattr(model, "_modules", {})
        if "_orig_mod" in inside or "module" in inside:
            model = inside.get("_orig_mod", inside.get("module"))
        elif "_fsdp_wrapped_module" in inside:
            raise CheckpointError(f"The weights of this {given} are sharded; save it first.")
        elif hasattr(type(model), "get_base_model"):
            for adapter in model.active_adapters:
                adapters.require_lora(f"This {given}", model.peft_config[adapter])
            model = model.get_base_model()
        else:
            raise CheckpointError(
                f"A checkpoint is a name, a folder or a model of transformers, not a {given}."
            )
    return model


def _is_elsewhere(weight: Any) -> bool:
    """Return whether accelerate has offloaded a weight, or FSDP or DeepSpeed has sharded it."""
    marks = ("device_mesh", "_fsdp_flattened", "ds_id")
    return weight.is_meta or any(hasattr(weight, mark) for mark in marks)
