"""Define the errors for a model server that gives no usable reply."""

from tabular.errors import UserError


class ModelError(UserError):
    """A request failed for good. The message is one sentence that names the server and cause."""


class FailedAttempt(Exception):
    """One try failed, inside the client. `cause` completes "The model server at ..."."""

    def __init__(self, cause: str, *, retry: bool = False, wait: float = 0.0) -> None:
        self.cause = cause
        self.retry = retry
        self.wait = wait  # seconds that the server asked for


class NoContent(FailedAttempt):
    def __init__(self) -> None:
        super().__init__("sent a reply with no content", retry=True)
