"""Define the errors for a model server that gives no usable reply."""

from tabular.errors import UserError


class ModelError(UserError):
    """A request failed for good. The message is one sentence that names the server and cause."""


class Rejected(ModelError):
    """The server will not take this very request, as when it is too long. It may take others."""

    def __init__(self, message: str, request_id: str) -> None:
        super().__init__(message)
        self.request_id = request_id


class OverBudget(ModelError):
    """The budget has no room for the next call, and no call is in flight."""

    def __init__(self, message: str, *, kept_back: float = 0.0) -> None:
        super().__init__(message)
        self.kept_back = kept_back  # the dollars that a budget needs beyond what replies cost


class FailedAttempt(Exception):
    """One try failed, inside the client. `cause` completes "The model server at ..."."""

    def __init__(
        self, cause: str, *, retry: bool = False, wait: float = 0.0, may_be_billed: bool = False
    ) -> None:
        self.cause = cause
        self.retry = retry
        self.wait = wait  # seconds that the server asked for
        self.may_be_billed = may_be_billed
        self.is_rejection = False  # whether the server blames the request
        self.tokens: tuple[int, int] | None = None  # sent and received, if the server counted them


class NoContent(FailedAttempt):
    def __init__(self) -> None:
        super().__init__("sent a reply with no content", retry=True)
