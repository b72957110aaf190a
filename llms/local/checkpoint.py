"""Hold a language model and its tokenizer, loaded from files or borrowed from the caller."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from llms.local import extra, fingerprint, memory


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Holds a causal language model of transformers, ready to be asked."""

    model: Any = field(repr=False)
    tokenizer: Any = field(repr=False)
    name: str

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
        return getattr(self.model.config.get_text_config(), "max_position_embeddings", None)

    @property
    def is_chat(self) -> bool:
        return bool(self.tokenizer.chat_template)

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides the results. It reads every weight, so ask once a run."""
        return fingerprint.of_model(self.model, self.tokenizer)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Run the model without dropout or gradients, and then leave it as it was."""
        import torch

        modes = [(module, module.training) for module in self.model.modules()]
        try:
            self.model.eval()
            with torch.no_grad(), memory.explained(self.name, self.device):
                yield
        finally:
            for module, was_training in modes:
                module.training = was_training


def load(
    name_or_folder: str | Path,
    *,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
) -> Checkpoint:
    """Load a checkpoint from a folder, or by its name on Hugging Face."""
    extra.require()
    import transformers

    transformers.logging.disable_progress_bar()
    name = str(name_or_folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(
        name, dtype=dtype or "float32", trust_remote_code=trust_remote_code
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        name, trust_remote_code=trust_remote_code
    )
    return Checkpoint(model.to(device or "cpu"), tokenizer, name)


def of(model: Any, tokenizer: Any = None) -> Checkpoint:
    """Borrow a model that is already in memory."""
    import transformers

    if tokenizer is None:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model.name_or_path)
    return Checkpoint(model, deepcopy(tokenizer), model.name_or_path or type(model).__name__)
