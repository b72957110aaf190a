"""Build the body of a chat request, in the form that one server has turned out to take."""

import json
import re
from collections.abc import Container
from importlib.resources import files
from itertools import chain, cycle
from typing import Any

from llms.chat import Request
from llms.complaints import Complaint

HARMLESS_PROMPT = (files("llms") / "prompts/trial.txt").read_text(encoding="utf-8").strip()
_ASK_FOR_JSON = (files("llms") / "prompts/schema.txt").read_text(encoding="utf-8")
_BAD_REQUEST = {400, 422}
# Some servers report a body that fails their validation as an error of their own.
_MAY_NAME_A_SETTING = _BAD_REQUEST | {500, 501}
_NOT_TAKEN = (
    r"unsupported|not (?:\w+ )?(?:support|permit|allow|enabled)|unknown|unrecogni|unexpected"
)
# What a complaint must say to be about each setting. A limit that is merely too high for the
# context is no reason to go on with none.
_COMPLAINTS = {
    "max_tokens": rf"(?=.*max_tokens)(?=.*(?:{_NOT_TAKEN}))",
    "max_completion_tokens": rf"(?=.*max_completion_tokens)(?=.*(?:{_NOT_TAKEN}))",
    "temperature": r".*temperature",
    "logprobs": r".*logprobs",
    "few_logprobs": r".*logprobs",
    "seed": r".*\bseed\b",
    "json_schema": r".*(?:response.format|schema|grammar)",
    "json_object": r".*(?:response.format|json.object|json mode)",
    "system": rf"(?=.*\b(?:system|developer)\b)(?=.*(?:{_NOT_TAKEN}))|.*roles must alternate",
}
_FEW_LOGPROBS = 5  # all that some Azure deployments allow
_FORMATS = ("json_schema", "json_object")


def full_prompt(request: Request) -> str:
    """Return the prompt with its JSON schema appended.

    Some servers ignore `response_format` without an error.
    """
    if not request.schema:
        return request.prompt
    schema = json.dumps(request.schema.model_json_schema(), ensure_ascii=False)
    return f"{request.prompt}\n\n{_ASK_FOR_JSON}{schema}"


def turns(request: Request) -> list[str]:
    """Return what the user and the model say in turn, ending with the request's full prompt."""
    return [*chain.from_iterable(request.earlier), full_prompt(request)]


class Dialect:
    """Starts with every setting, and gives up each one that the server rejects, for one run."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._rejected: set[str] = set()

    def body(self, request: Request) -> dict[str, Any]:
        body = {**request.extra, "model": self._model, "messages": self._messages(request)}
        for forms in _settings(request).values():
            body |= next((form for name, form in forms.items() if name not in self._rejected), {})
        return body

    def dropped(self, request: Request) -> tuple[str, ...]:
        """Return the settings that `body` leaves out, as the server took them in no form."""
        settings = _settings(request)
        dropped = [name for name, forms in settings.items() if self._rejected.issuperset(forms)]
        wants_many = request.top_logprobs > _FEW_LOGPROBS
        if wants_many and "logprobs" in self._rejected and "logprobs" not in dropped:
            dropped.append("top_logprobs")
        return tuple(dropped)

    def learn(self, body: dict[str, Any], complaint: Complaint, extra: Container[str]) -> bool:
        """Give up the setting that a complaint blames, and return whether there was one."""
        status, said = complaint.status, str(complaint.said)
        sent = {*body, body["messages"][0]["role"], body.get("response_format", {}).get("type")}
        if 0 < body.get("top_logprobs", 0) <= _FEW_LOGPROBS:
            sent = sent - {"logprobs"} | {"few_logprobs"}
        if status == 403:
            sent &= {"logprobs", "few_logprobs"}  # OpenAI's reasoning models forbid them so.
        elif status not in _MAY_NAME_A_SETTING:
            return False
        blamed = [
            name
            for name, words in _COMPLAINTS.items()
            if name in sent and re.match(words, said, re.I | re.S)
        ]
        if not blamed and status in _BAD_REQUEST:
            # The likeliest cause of a complaint that names nothing. If it was not, the run ends.
            blamed = [name for name in _FORMATS if name in sent]
        # An extra field is the user's own choice, so it is never left out.
        if not blamed or blamed[0] in extra:
            return False
        self._rejected.add(blamed[0])
        return True

    def _messages(self, request: Request) -> list[dict[str, str]]:
        messages = [
            {"role": role, "content": text}
            for role, text in zip(cycle(("user", "assistant")), turns(request))
        ]
        if request.system and "system" in self._rejected:
            messages[0]["content"] = f"{request.system}\n\n{messages[0]['content']}"
        elif request.system:
            messages.insert(0, {"role": "system", "content": request.system})
        return messages


def _settings(request: Request) -> dict[str, dict[str, dict[str, Any]]]:
    """Each setting that the request uses, with the forms to send it in, best first."""
    settings: dict[str, dict[str, dict[str, Any]]] = {
        "temperature": {"temperature": {"temperature": request.temperature}},
        "max_tokens": {
            name: {name: request.max_tokens} for name in ("max_tokens", "max_completion_tokens")
        },
    }
    if request.seed is not None:
        settings["seed"] = {"seed": {"seed": request.seed}}
    if count := request.top_logprobs:
        counts = {"logprobs": count} if count > _FEW_LOGPROBS else {}
        counts["few_logprobs"] = min(count, _FEW_LOGPROBS)
        settings["logprobs"] = {
            name: {"logprobs": True, "top_logprobs": most} for name, most in counts.items()
        }
    if request.schema:
        described = {"name": "reply", "schema": request.schema.model_json_schema()}
        settings["response_format"] = {
            "json_schema": {"response_format": {"type": "json_schema", "json_schema": described}},
            "json_object": {"response_format": {"type": "json_object"}},
        }
    return settings
