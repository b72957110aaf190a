"""Read the body of a server's response as a reply."""

import json
from typing import Any

from llms.chat import Reply, Request, Token
from llms.errors import FailedAttempt, NoContent
from llms.replies.reasoning import first_said, split_reasoning
from llms.tokens import estimate_prompt_tokens, estimate_tokens

# Reasons for finishing that mean a filter. Gemini may add its own reason after a colon, or give
# that alone, and `refusal` is Anthropic's.
_FILTERED = {
    *("content_filter", "refusal"),
    *("safety", "prohibited_content", "blocklist", "spii", "recitation"),
}


def read_json(raw: bytes) -> Any:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        cause = "sent no JSON; a base URL usually ends in /v1"
        raise FailedAttempt(cause, may_be_billed=True) from None


def read_response(request: Request, body: Any, dropped: tuple[str, ...]) -> Reply:
    """Return the reply in a response's JSON, or raise FailedAttempt with what that try cost."""
    try:
        return _reply(request, body, dropped)
    except FailedAttempt as failure:
        failure.may_be_billed, failure.tokens = True, billed_tokens(body)
        raise


def filtered_reply(request: Request, body: Any, dropped: tuple[str, ...]) -> Reply:
    """Return the reply to a prompt that a filter refused. Any part of an answer is left out."""
    tokens = billed_tokens(body)
    sent, received = tokens or (0, 0)
    return Reply(
        request,
        "",
        str(body.get("model") or "") if isinstance(body, dict) else "",
        cut_short=False,
        prompt_tokens=sent,
        completion_tokens=received,
        tokens_estimated=not tokens,
        dropped=dropped,
        filtered=True,
    )


def billed_tokens(body: Any) -> tuple[int, int] | None:
    """Return the tokens that a response counts as sent and received, or None if it counts none.

    Gemini and xAI bill reasoning as output, but count it only in the total.
    """
    usage = body.get("usage") if isinstance(body, dict) else None
    if not isinstance(usage, dict) or not (sent := _count(usage, "prompt_tokens")):
        return None
    return sent, max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - sent)


def _reply(request: Request, body: Any, dropped: tuple[str, ...]) -> Reply:
    try:
        choice = body["choices"][0]
        finish = str(choice.get("finish_reason")).partition(":")[0].lower()
        if finish in _FILTERED:
            return filtered_reply(request, body, dropped)
        # Gemini sends no message when reasoning has used every token.
        message = (choice.get("message") or {}) if finish == "length" else choice["message"]
        content = _text_of(message.get("content"))
        refusal = None if content else message.get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise FailedAttempt("sent something other than a chat reply", retry=True) from None
    content, cut_short = refusal or content, finish == "length"
    if cut_short and not content:
        if not (request.schema or request.allow_empty):
            raise FailedAttempt(
                f"used all {request.max_tokens} tokens before it answered; allow it more"
            )
        content = ""  # Asking again would meet the same limit.
    if not isinstance(content, str) or finish == "error":
        raise NoContent
    apart = str(message.get("reasoning_content") or message.get("reasoning") or "")
    inline, text = split_reasoning(content, cut_short=cut_short)
    only_thought = bool(apart or inline) and not text
    sent, received = billed_tokens(body) or (0, 0)
    return Reply(
        request,
        _storable(text),
        str(body.get("model") or ""),
        cut_short=cut_short,
        prompt_tokens=sent or estimate_prompt_tokens(request),
        completion_tokens=received or estimate_tokens(apart + content),
        tokens_estimated=not sent or (not received and bool(apart or content)),
        logprobs=_logprobs(choice) if request.top_logprobs and not only_thought else None,
        reasoning=_storable(apart or inline),
        dropped=dropped,
        filtered=bool(refusal),
    )


def _text_of(content: Any) -> Any:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text") or None
    return content


def _storable(text: str) -> str:
    """Without what no database takes: NUL, and half an emoji where the limit fell."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _count(usage: dict[str, Any], name: str) -> int:
    count = usage.get(name)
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
    return tokens[first_said([token.text for token in tokens]) :] or None
