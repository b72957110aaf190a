"""Embed sentences with a small English model on this machine. Only `download` goes online."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabular.errors import InputError

if TYPE_CHECKING:
    import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
# Thresholds and stored vectors hold for these very weights.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
SETTING = "CIVIQ_EMBEDDING_MODEL"

_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = ("tokenizer.json", "tokenizer_config.json", _WEIGHTS)


def folder(home: Path) -> Path:
    """Return the model's folder: the one that the setting names, or else one in `home`."""
    return Path(os.environ.get(SETTING) or home / "embedding-model").expanduser()


def is_in(place: Path) -> bool:
    return all((place / name).is_file() for name in _FILES)


def download(place: Path) -> None:
    """Fetch the model from Hugging Face. Each file appears whole or not at all.

    A service may have no home folder, so this needs none: it looks for no token, and does without
    Xet, a way of downloading that keeps its cache and its logs there.
    """
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_XET = True
    try:
        for name in _FILES:
            hf_hub_download(
                MODEL,
                name,
                revision=REVISION,
                local_dir=place,
                cache_dir=place / ".cache",
                token=False,
            )
    except Exception as error:
        # The hub's client passes on the errors of whichever HTTP library it is built on.
        raise InputError(
            f"{MODEL} could not be downloaded from Hugging Face to {place}; try again, or name a"
            f" folder that holds it in {SETTING}."
        ) from error


def embed(texts: Sequence[str], place: Path) -> "np.ndarray":
    """Return one float32 row of length 1 per text, so that a dot product is a cosine."""
    import numpy as np

    # Batches are padded to their longest text, so texts of like length go together.
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    rows = _load(place).embed([texts[index] for index in order], batch_size=32)
    for index, row in zip(order, rows, strict=True):
        vectors[index] = row
    return vectors


@cache
def _load(place: Path) -> Any:
    from fastembed import TextEmbedding

    _register()
    try:
        return TextEmbedding(MODEL, cache_dir=str(place), specific_model_path=str(place))
    except Exception as error:
        # ONNX Runtime and the tokenizer both raise direct subclasses of Exception.
        raise InputError(
            f"{place} does not hold a usable copy of {MODEL}; delete it, and get the model again."
        ) from error


@cache
def _register() -> None:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        MODEL,
        pooling=PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=MODEL),
        dim=DIMENSIONS,
        model_file=_WEIGHTS,
    )
