"""A local stand-in for each provider, which keeps its own bill.

The forms of the errors and replies come from the providers' documentation and their users' reports.
None was recorded from the provider itself.
"""

import math
import threading
from collections import deque
from contextlib import contextmanager

from tests.llms.faulty_server import error, serve

PRICES = (2.0, 10.0)  # US dollars for a million tokens sent, and received


class Provider:
    """Behaves as OpenAI's plain models do. Each subclass says how a provider differs.

    `answer(prompt)` gives the text for the last message, and `filters(prompt)` whether the filter
    refuses it. `reasoning` is the hidden tokens of each reply, or a function of the call's number.
    `faults` names the fault that each request meets in turn, with None for none.
    """

    limit_fields = ("max_tokens", "max_completion_tokens")
    limit_covers_reasoning = gives_logprobs = counts_tokens = True
    context = math.inf  # tokens; the start of a longer prompt is dropped in silence
    errors = {
        "bad_key": error(401, "Incorrect API key provided", code="invalid_api_key"),
        "busy": (*error(429, "Rate limit reached"), ("Retry-After", "0.01")),
        "no_credit": error(429, "You exceeded your current quota", code="insufficient_quota"),
    }

    def __init__(self, answer, *, filters=None, reasoning=0, faults=(), prices=PRICES, **traits):
        self.answer, self.filters = answer, filters or (lambda prompt: False)
        self.reasoning = reasoning if callable(reasoning) else lambda call: reasoning
        self.faults, self.prices = deque(faults), prices
        self.calls = self.sent = self.received = 0
        self._lock = threading.Lock()
        assert all(hasattr(self, name) for name in traits), traits
        vars(self).update(traits)

    @property
    def bill(self):
        return (self.sent * self.prices[0] + self.received * self.prices[1]) / 1e6

    def respond(self, body):
        with self._lock:
            self.calls += 1
            call, fault = self.calls, self.faults.popleft() if self.faults else None
        if rejection := self.errors.get(fault) or self.reject(body):
            return rejection
        assert fault in (None, "lost", "empty"), fault
        prompts = [message["content"] for message in body["messages"]]
        sent = min(sum(tokens_in(prompt) + 3 for prompt in prompts), self.context)
        if any(map(self.filters, prompts)):
            return self.refuse(body, sent)
        prompt = prompts[-1] if sent < self.context else prompts[-1][-3 * self.context :]
        limit = next((body[name] for name in self.limit_fields if name in body), 10**6)
        whole, hidden = self.answer(prompt), self.reasoning(call)
        if self.limit_covers_reasoning:
            hidden = min(hidden, limit)
            limit -= hidden
        text = whole[: 3 * limit]
        choice = {
            "message": {"role": "assistant", "content": None if fault == "empty" else text},
            "finish_reason": "stop" if text == whole else "length",
        }
        if body.get("logprobs") and self.gives_logprobs:
            top = {"token": text, "logprob": 0.0}
            choice["logprobs"] = {"content": [top | {"top_logprobs": [top]}]}
        response = self.reply(body, choice, sent, tokens_in(text), hidden)
        return error(504, "Gateway timeout") if fault == "lost" else response

    def reject(self, body):
        """Return the error for a setting that the provider does not take."""

    def refuse(self, body, sent):
        message = {"content": None, "refusal": "I'm sorry, I can't assist with that."}
        return self.reply(body, {"message": message, "finish_reason": "stop"}, sent, 10)

    def reply(self, body, choice, sent, shown=0, hidden=0):
        self.charge(sent, shown + hidden)
        usage = {"usage": self.usage(sent, shown, hidden)} if self.counts_tokens else {}
        return 200, {"model": body["model"], "choices": [{"index": 0, **choice}], **usage}

    def usage(self, sent, shown, hidden):
        return {
            "prompt_tokens": sent,
            "completion_tokens": shown + hidden,
            "total_tokens": sent + shown + hidden,
            "completion_tokens_details": {"reasoning_tokens": hidden},
        }

    def charge(self, sent, received):
        with self._lock:
            self.sent += sent
            self.received += received


class OpenAIReasoning(Provider):
    def reject(self, body):
        if "max_tokens" in body:
            said = (
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead."
            )
            return error(400, said, param="max_tokens", code="unsupported_parameter")
        if body.get("temperature", 1) != 1:
            said = "Unsupported value: 'temperature' does not support 0 with this model."
            return error(400, said, param="temperature", code="unsupported_value")
        if body.get("logprobs"):
            return error(403, "You are not allowed to request logprobs from this model")
        return None

    def refuse(self, body, sent):
        said = "Invalid prompt: your prompt was flagged as potentially violating our usage policy."
        return error(400, said, code="invalid_prompt")


class Azure(Provider):
    errors = Provider.errors | {
        "bad_key": error(401, "Access denied due to invalid subscription key", code="401")
    }

    def reject(self, body):
        if body.get("top_logprobs", 0) > 5:
            return error(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
        return None

    def refuse(self, body, sent):
        self.charge(sent, 0)  # Azure bills a prompt that it filters, and sends no count.
        inner = {"code": "ResponsibleAIPolicyViolation"}
        said = "The response was filtered due to the prompt triggering the policy."
        return error(400, said, param="prompt", code="content_filter", innererror=inner)


class AzureOutputFilter(Azure):
    def refuse(self, body, sent):
        choice = {"message": {"content": "1"}, "finish_reason": "content_filter"}
        return self.reply(body, choice, sent, 1)


def _google_error(status, message, *details):
    return status, [{"error": {"code": status, "message": message, "details": details}}]


def _google_quota(quota):
    return _google_error(
        429,
        "You exceeded your current quota, please check your plan and billing details.",
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": quota}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.2s"},
    )


class Gemini(Provider):
    """Users report both that its limit covers reasoning and that it does not. This is the worse."""

    limit_covers_reasoning = False
    errors = {
        "bad_key": _google_error(400, "API key not valid. Please pass a valid API key."),
        "busy": _google_quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"),
        "daily_quota": _google_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
    }

    def reject(self, body):
        for name in {"seed", "logprobs"} & set(body):
            return _google_error(400, f'Invalid JSON payload received. Unknown name "{name}"')
        return None

    def refuse(self, body, sent):
        return self.reply(body, {"finish_reason": "content_filter: PROHIBITED_CONTENT"}, sent)

    def reply(self, body, choice, sent, shown=0, hidden=0):
        if choice["finish_reason"] == "length" and not shown:
            choice["message"] = {"role": "assistant"}
        return super().reply(body, choice, sent, shown, hidden)

    def usage(self, sent, shown, hidden):
        total = sent + shown + hidden
        return {"prompt_tokens": sent, "completion_tokens": shown, "total_tokens": total}


class OpenRouter(Provider):
    errors = {
        "bad_key": error(401, "User not found.", code=401),
        "busy": error(200, "Provider returned error", code=429, metadata={"raw": "Rate-limited"}),
        "no_credit": error(402, "Insufficient credits", code=402),
    }

    def refuse(self, body, sent):
        said = f'{body["model"]} requires moderation on OpenAI. Your input was flagged for "hate".'
        return error(403, said, code=403, metadata={"reasons": ["hate"], "flagged_input": "..."})


class Anthropic(Provider):
    gives_logprobs = False
    errors = {
        "bad_key": error(401, "Invalid Anthropic API Key", type="authentication_error"),
        "busy": error(529, "Overloaded", type="overloaded_error"),
        "no_credit": error(400, "Your credit balance is too low to access the Anthropic API."),
    }

    def refuse(self, body, sent):
        return self.reply(body, {"message": {"content": ""}, "finish_reason": "refusal"}, sent)


class Ollama(Provider):
    limit_fields = ("max_tokens",)
    context = 4096
    errors = {"busy": error(503, "server busy, please try again")}

    def refuse(self, body, sent):
        """There is no filter, so the model declines in its own words."""
        message = {"content": "I'm sorry, but I can't help with that."}
        return self.reply(body, {"message": message, "finish_reason": "stop"}, sent, 4)


class VLLM(Ollama):
    limit_fields = Provider.limit_fields
    context = math.inf
    errors = {"bad_key": (401, {"error": "Unauthorized"}), "busy": (503, "")}

    def reject(self, body):
        if (count := body.get("top_logprobs", 0)) > 5:  # as with --max-logprobs 5
            said = f"Requested sample logprobs of {count}, which is greater than max allowed: 5"
            return 400, {"object": "error", "message": said, "code": 400}
        return None


PROVIDERS = {
    "openai": Provider,
    "openai-reasoning": OpenAIReasoning,
    "azure": Azure,
    "azure-output-filter": AzureOutputFilter,
    "gemini": Gemini,
    "openrouter": OpenRouter,
    "anthropic": Anthropic,
    "ollama": Ollama,
    "vllm": VLLM,
}


def tokens_in(text):
    """Count a token for three characters, so that the client's own estimate is too low."""
    return -(-len(text) // 3)


@contextmanager
def stand_in(name, answer=lambda prompt: "1", **behaviour):
    """Serve as the named provider, and yield it with its `url`, the `bodies` and its `bill`.

    Besides a provider's `errors`, a fault may be "lost" (billed, and then a gateway times out) or
    "empty" (billed, with null content). Other keywords replace traits, such as `counts_tokens`.
    """
    provider = PROVIDERS[name](answer, **behaviour)
    with serve(None, provider.respond) as server:
        provider.url, provider.bodies = server.url, server.bodies
        if name.startswith("azure"):
            provider.url = server.url.replace("/v1", "?api-version=2024-10-21")
        yield provider
