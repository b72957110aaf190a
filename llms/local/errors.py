"""Define the errors for a checkpoint that cannot be loaded or run."""

from llms.errors import ModelError


class CheckpointError(ModelError):
    """The checkpoint cannot be used. The message is one sentence that names it and the cause."""


class OutOfMemory(CheckpointError):
    """The device has too little memory for the weights, or for one pass through them."""


class PromptTooLong(CheckpointError):
    """A prompt and its answer do not fit in the model's context."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index  # the prompt's place among those that were given


def first_sentence(error: BaseException) -> str:
    """Return the start of a library's message, on one line and without a full stop."""
    words = " ".join(str(error).split())
    return words.partition(". ")[0][:200].rstrip(".") or type(error).__name__
