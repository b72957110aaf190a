"""Read the body of a server's response as a reply, or as a complaint."""

import json
import re
from typing import Any

from llms.chat import Reply, Request, Token
from llms.errors import FailedAttempt, NoContent
from llms.tokens import estimate_prompt_tokens, estimate_tokens

_OPENING = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.I)
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>\s*", re.I)


def read_response(request: Request, raw: bytes, dropped: tuple[str, ...]) -> Reply:
    try:
        body = json.loads(raw)
    except ValueError:
        raise FailedAttempt("sent no JSON; a base URL usually ends in /v1") from None
    try:
        choice = body["choices"][0]
        message = choice["message"]
        content = _text_of(message.get("content"))
        content = content or message.get("refusal") or content
        finish = choice.get("finish_reason")
    except (LookupError, TypeError, AttributeError):
        raise FailedAttempt("sent something other than a chat reply", retry=True) from None
    if finish == "length" and not (content or request.schema or request.allow_empty):
        raise FailedAttempt(
            f"used all {request.max_tokens} tokens before it answered; allow it more"
        )
    if finish in ("length", "content_filter"):
        content = content or ""  # Asking again would meet the same limit or filter.
    if not isinstance(content, str) or finish == "error":
        raise NoContent
    apart = str(message.get("reasoning_content") or message.get("reasoning") or "")
    inline, text = _split_reasoning(content)
    sent, received = _count(body, "prompt_tokens"), _count(body, "completion_tokens")
    return Reply(
        request,
        _storable(text),
        str(body.get("model") or ""),
        cut_short=finish == "length",
        prompt_tokens=sent or estimate_prompt_tokens(request),
        completion_tokens=received or estimate_tokens(apart + content),
        tokens_estimated=not (sent and received),
        logprobs=_logprobs(choice) if request.top_logprobs else None,
        reasoning=_storable(apart or inline),
        dropped=dropped,
    )


def read_complaint(raw: bytes) -> object:
    """Return what an HTTP error's body says: its `error`, or else its JSON, or else its text."""
    try:
        body = json.loads(raw)
    except ValueError:
        return raw.decode(errors="replace")
    return body.get("error", body) if isinstance(body, dict) else body


def _text_of(content: Any) -> Any:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text") or None
    return content


def _split_reasoning(content: str) -> tuple[str, str]:
    opening, closing = _OPENING.match(content), _CLOSING.search(content)
    start = opening.end() if opening else 0
    # Some chat templates write the opening tag themselves. A tag that JSON quotes is only text.
    if closing and (opening or not content.lstrip().startswith(("{", "```"))):
        return content[start : closing.start()].strip(), content[closing.end() :]
    return (content[start:].strip(), "") if opening else ("", content)


def _storable(text: str) -> str:
    """Without what no database takes: NUL, and half an emoji where the limit fell."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _count(body: dict[str, Any], name: str) -> int:
    usage = body.get("usage")
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and count > 0 else 0


def _logprobs(choice: dict[str, Any]) -> tuple[Token, ...] | None:
    try:
        tokens = tuple(
            Token(
                position["token"],
                float(position["logprob"]),
                {top["token"]: float(top["logprob"]) for top in position["top_logprobs"]},
            )
            for position in choice["logprobs"]["content"]
        )
    except (LookupError, TypeError, ValueError):
        return None
    return tokens or None
