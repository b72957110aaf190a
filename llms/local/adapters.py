"""Read a LoRA adapter, and put it on its base model."""

from typing import Any

from llms.local import memory, sources
from llms.local.errors import CheckpointError
from llms.local.sources import Source

_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
_WHOLE_MODEL = ("model.safetensors", "pytorch_model.bin")


def read(name: str, source: Source) -> Any:
    """Return the adapter's settings, or None if the source holds a whole model."""
    if not (file := source.file(sources.ADAPTER_CONFIG)):
        return None
    from peft import PeftConfig

    if not source.commit and any(
        source.file(each) or source.file(f"{each}.index.json") for each in _WHOLE_MODEL
    ):
        # The model may have the adapter merged in already, and it would then act twice.
        raise CheckpointError(
            f"{name} holds both a whole model and an adapter; move one of them to another folder."
        )
    settings = PeftConfig.from_pretrained(str(file.parent))
    require_lora(name, settings)
    return settings


def require_lora(name: str, settings: Any) -> None:
    """Refuse an adapter that is more than a change to a language model's layers."""
    if settings.peft_type != "LORA" or getattr(settings, "alora_invocation_tokens", None):
        raise CheckpointError(
            f"{name} is not a plain LoRA adapter, which is the only kind that civiq runs; merge it "
            "into its base model if it can be merged."
        )
    if settings.task_type not in (None, "CAUSAL_LM"):
        raise CheckpointError(f"{name} is an adapter for another task than writing text.")


def base(name: str, settings: Any) -> Source:
    """Return where the adapter's base model is."""
    if not (named := settings.base_model_name_or_path):
        raise CheckpointError(
            f"The adapter {name} names no base model; set base_model_name_or_path in its "
            f"{sources.ADAPTER_CONFIG}."
        )
    try:
        source = sources.model(named, settings.revision)
    except CheckpointError as error:
        raise CheckpointError(f"The adapter {name} needs its base model: {error}") from error
    if source.file(sources.ADAPTER_CONFIG):
        raise CheckpointError(
            f"The base of the adapter {name} is {named}, which is an adapter too; merge that one "
            "into its own base first."
        )
    return source


def attach(name: str, source: Source, settings: Any, model: Any) -> Any:
    """Return the model with the adapter in its layers. It is not merged, which would round it."""
    from peft import PeftModel, load_peft_weights

    if not (file := next(filter(None, map(source.file, _WEIGHTS)), None)):
        raise CheckpointError(f"The adapter {name} has no {_WEIGHTS[0]}; save or copy it again.")
    folder = str(file.parent)
    _fit_vocabulary(model, load_peft_weights(folder, device="cpu"))
    try:
        adapted = PeftModel.from_pretrained(
            model, folder, torch_device=str(model.device), strict_adapter_check="error"
        )
    except (RuntimeError, ValueError, KeyError) as error:
        if memory.is_out_of_memory(error):
            raise
        raise CheckpointError(
            f"The weights of the adapter {name} do not fit the layers of its base model, "
            f"{settings.base_model_name_or_path}; check base_model_name_or_path in its "
            f"{sources.ADAPTER_CONFIG}."
        ) from error
    return adapted.get_base_model()


def _fit_vocabulary(model: Any, weights: dict[str, Any]) -> None:
    """Make room for tokens that were added in training, if the adapter brings their weights."""
    names = {module: name for name, module in model.named_modules()}

    def saved_rows(layer: Any) -> int | None:
        keys = (f"base_model.model.{names[layer]}.{end}" for end in ("weight", "base_layer.weight"))
        return next((len(weights[key]) for key in keys if key in weights), None)

    first, last = model.get_input_embeddings(), model.get_output_embeddings()
    rows = saved_rows(first)
    if rows and rows != len(first.weight) and (last.weight is first.weight or saved_rows(last)):
        model.resize_token_embeddings(rows, mean_resizing=False)
