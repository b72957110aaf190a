"""Read what a server says when it turns a request down, in each provider's form."""

import json
import re
from dataclasses import dataclass
from typing import Any

_FILTER_CODES = {
    "content_filter",  # Azure
    "content_policy_violation",  # OpenAI and OpenRouter
    "ResponsibleAIPolicyViolation",  # Azure
    "data_inspection_failed",  # Alibaba
}
# OpenAI's code `invalid_prompt` has other causes too, so it is the words that count there.
_FILTER_WORDS = re.compile(
    r"content (?:management|filtering) policy|(?:input|prompt|content) was flagged"
    r"|violating our usage polic|limited access to this content for safety"
    r"|Content Exists Risk|PROHIBITED_CONTENT"
)
_BAD_KEY_WORDS = re.compile(r"API key (?:not valid|expired)|valid API key|Incorrect API key", re.I)
_NO_CREDIT_WORDS = re.compile(r"credit balance is too low|Key limit exceeded", re.I)


@dataclass(frozen=True)
class Complaint:
    """Holds an error as a server sent it."""

    status: int
    said: Any  # the body's `error`, or else its JSON, or else its text

    @property
    def message(self) -> str:
        """The server's own words, or nothing if it sent a web page."""
        said = self.said
        message = said.get("message", said.get("detail")) if isinstance(said, dict) else said
        if not isinstance(message, str) or message.lstrip().startswith("<"):
            return ""
        # OpenRouter says "Provider returned error", and passes the provider's own error on.
        if isinstance(raw := self._field("metadata", "raw"), str):
            return f"{message}: {read_complaint(self.status, raw.encode()).message}"
        return message

    @property
    def is_filter(self) -> bool:
        """Whether a content filter refused this prompt, as it might not refuse another."""
        if self.status in (401, 402, 429):
            return False
        codes = self._field("code"), self._field("innererror", "code")
        return (
            not _FILTER_CODES.isdisjoint(map(str, codes))
            or self._field("metadata", "flagged_input") is not None
            or bool(_FILTER_WORDS.search(self.message))
        )

    @property
    def is_bad_key(self) -> bool:
        """Whether the key was refused. Gemini says so with the status 400."""
        return self.status in (401, 403) or bool(_BAD_KEY_WORDS.search(self.message))

    @property
    def is_out_of_credit(self) -> bool:
        return (
            self.status == 402
            or self._field("code") == "insufficient_quota"
            or bool(_NO_CREDIT_WORDS.search(self.message))
        )

    @property
    def may_blame_request(self) -> bool:
        """Whether the fault may be the request's, since it is not plainly the account's."""
        return not (self.is_out_of_credit or _BAD_KEY_WORDS.search(self.message))

    @property
    def is_daily_quota(self) -> bool:
        """Whether a quota for the day is used up. Gemini asks for a short wait even then."""
        return self.status == 429 and bool(re.search(r"PerDay|per-day", str(self.said)))

    @property
    def wait(self) -> float:
        """The seconds that Gemini's `retryDelay` asks for, or 0."""
        found = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", str(self.said))
        return float(found[1]) if found else 0.0

    def _field(self, *path: str) -> Any:
        found = self.said
        for name in path:
            found = found.get(name) if isinstance(found, dict) else None
        return found


def read_complaint(status: int, raw: bytes) -> Complaint:
    """Read the body of an HTTP error."""
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return Complaint(status, raw.decode(errors="replace"))
    body = _unwrapped(body)
    return Complaint(status, body.get("error", body) if isinstance(body, dict) else body)


def complaint_within(body: Any) -> Complaint | None:
    """Return the error that a response with the status 200 holds, as OpenRouter's may."""
    body = _unwrapped(body)
    if not isinstance(body, dict):
        return None
    choice = _unwrapped(body.get("choices"))
    said = body.get("error") or (choice.get("error") if isinstance(choice, dict) else None)
    if not said:
        return None
    code = str(said.get("code")) if isinstance(said, dict) else ""
    return Complaint(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, said)


def _unwrapped(body: Any) -> Any:
    """Return the first member of a list, since Gemini wraps its errors in one."""
    return body[0] if isinstance(body, list) and body else body
