"""Refuse the kinds of model that do not predict the next token of a text."""

from typing import Any

from llms.local.errors import CheckpointError

_OTHER_HEADS = ("Classification", "ForQuestionAnswering", "ForMultipleChoice", "RewardModel")
_NEEDED = "civiq needs a causal language model, such as Llama, Qwen or GPT-2"
_TOKENS = 4  # in each half of the texts that test a model
# The end of a text may move the predictions for its start by this share of what it moves its own.
# Rounding does so in a mixture of experts, which groups the tokens by expert.
_LEAK_IN_FLOAT32, _LEAK_IN_LESS = 0.01, 0.1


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
    raise CheckpointError(f"{name} is {what}, and {_NEEDED}.")


def require_no_lookahead(name: str, model: Any) -> None:
    """Raise CheckpointError if a model's predictions depend on the tokens that follow them.

    No setting marks all such models, so this runs two short texts that differ only in their second
    halves. A model that looks ahead would see the answer that it is to predict, and the padding.
    """
    import torch

    # Special tokens, which a model may mask, stand at the ends of a vocabulary.
    known = len(model.get_input_embeddings().weight)
    tokens = (known // 2 + torch.arange(3 * _TOKENS, device=model.device)) % known
    start, *ends = tokens.split(_TOKENS)
    outputs = (model(input_ids=torch.cat([start, end])[None], use_cache=False) for end in ends)
    first, second = (each.logits[0, -2 * _TOKENS :].float().softmax(-1) for each in outputs)
    before, after = (half.sum() for half in (first - second).abs().split(_TOKENS))
    if before > after * (_LEAK_IN_FLOAT32 if model.dtype == torch.float32 else _LEAK_IN_LESS):
        raise CheckpointError(f"{name} looks at later tokens when it predicts one, and {_NEEDED}.")
