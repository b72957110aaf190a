"""Refuse the kinds of model that do not predict the next token of a text."""

from typing import Any

from llms.local.errors import CheckpointError

_OTHER_HEADS = ("Classification", "ForQuestionAnswering", "ForMultipleChoice", "RewardModel")


def require_causal(name: str, config: Any, classes: list[str]) -> None:
    """Raise CheckpointError unless the config and classes are those of a causal language model.

    transformers would load most of the others as one, and their scores would mean nothing.
    """
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

    has_own_code = "AutoModelForCausalLM" in (getattr(config, "auto_map", None) or ())
    if getattr(config, "is_encoder_decoder", False):
        what = "an encoder-decoder model"
    elif type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False):
        what = "an encoder"
    elif any(each.endswith(_OTHER_HEADS) for each in classes):
        what = "a classifier or a reward model"
    elif type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING and not has_own_code:
        what = f"a model of the type {config.model_type}"
    else:
        return
    raise CheckpointError(
        f"{name} is {what}, and civiq needs a causal language model, such as Llama, Qwen or GPT-2."
    )
