"""See a request through to its reply: retry it, adapt it to the server and word its failures."""

import asyncio
import json
import time
from collections.abc import Collection

import httpx2

from llms.backoff import LONGEST_RETRY_AFTER, backoff, retry_after
from llms.cache import OpenCache
from llms.chat import Endpoint, Reply, Request
from llms.dialect import Dialect
from llms.errors import FailedAttempt, ModelError, NoContent
from llms.replies.structured import checked
from llms.responses import read_complaint, read_response
from llms.transport import Transport

_PASSING_STATUSES = {408, 409, 429}


class Connection:
    """Asks one endpoint for a whole run, and remembers its dialect and any pause it asked for."""

    def __init__(self, endpoint: Endpoint, cache: OpenCache | None) -> None:
        self._endpoint = endpoint
        self._cache = cache
        self._dialect = Dialect(endpoint.model)
        self._quiet_until = 0.0
        self._key = endpoint.read_key()
        try:
            self._transport = Transport(endpoint, self._key)
        except FailedAttempt as failure:
            raise self._error(failure.cause) from None

    async def ask(self, request: Request, *, check_model: bool = False) -> Reply:
        """Return the reply and cache it, or raise ModelError once no further try can help."""
        attempt = 0
        while True:
            while (quiet := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(quiet)
            try:
                reply = await self._attempt(request)
                break
            except FailedAttempt as failure:
                if not failure.retry or attempt == self._endpoint.retries:
                    if request.schema and isinstance(failure, NoContent):
                        return checked(Reply(request, "", "", cut_short=False))
                    tries = f", after {attempt + 1} tries" if attempt else ""
                    raise self._error(failure.cause + tries) from None
                # A rate limit is on the key, so every request of the run waits it out.
                self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)
            await asyncio.sleep(backoff(attempt))
            attempt += 1
        # On Azure, the name asked for is that of a deployment and need not be the model's.
        if check_model and not self._endpoint.api_version:
            await self._check_model(reply.model)
        if self._cache:
            self._cache.put(self._endpoint, reply)
        return checked(reply)

    async def close(self, running: Collection[asyncio.Task[Reply]]) -> None:
        """Cancel the requests in flight, and close the sockets."""
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await self._transport.close()

    async def _attempt(self, request: Request) -> Reply:
        while True:
            body, dropped = self._dialect.body(request), self._dialect.dropped(request)
            response = await self._transport.chat(body)
            if response.is_success:
                return read_response(request, response.content, dropped)
            complaint = read_complaint(response.content)
            if not self._dialect.learn(body, response.status_code, str(complaint)):
                raise self._rejection(response, complaint)

    async def _check_model(self, served: str) -> None:
        """Catch a server of one model that answers to any name, as llama.cpp does."""
        wanted = self._endpoint.model
        if not served.startswith(wanted) and await self._models() == [served]:
            raise self._error(f"has no model {wanted!r}, only {served!r}")

    async def _models(self) -> list[str]:
        try:
            listing = (await self._transport.models()).content
            return [model["id"] for model in json.loads(listing)["data"]]
        except (FailedAttempt, ValueError, LookupError, TypeError):
            return []  # Servers need not list their models.

    def _rejection(self, response: httpx2.Response, complaint: object) -> FailedAttempt:
        status, said = response.status_code, self._quote(complaint)
        if status in (401, 403):
            name = self._endpoint.api_key_env
            cause = f"refused the key in {name}" if name else "wants a key, and none was named"
        elif status in (400, 404) and "model" in said.lower() and self._endpoint.model in said:
            cause = f"does not serve the model {self._endpoint.model!r}"
        elif status == 404 and self._endpoint.api_version:
            cause = "has no such deployment, or does not take that api-version"
        elif status in (404, 405):
            cause = "has no chat/completions there; a base URL usually ends in /v1"
        elif status < 400:
            cause = "redirects to another address, which must be given as the base URL"
        else:
            cause = "failed" if status >= 500 else "rejected a request"
        is_spent = isinstance(complaint, dict) and complaint.get("code") == "insufficient_quota"
        retry = (status in _PASSING_STATUSES or status >= 500) and not is_spent
        wait = retry_after(response.headers)
        if retry and wait > LONGEST_RETRY_AFTER:
            cause, retry = f"asks for a pause of {wait / 60:,.0f} minutes; try again then", False
        cause += f" (HTTP {status}{said and ': '}{said})"
        return FailedAttempt(cause, retry=retry, wait=wait)

    def _quote(self, body: object) -> str:
        """Return the server's own message as one short line, without the key or terminal codes."""
        message = body.get("message", body.get("detail")) if isinstance(body, dict) else body
        if not isinstance(message, str) or message.lstrip().startswith("<"):
            return ""
        if self._key:
            message = message.replace(self._key, "[key]")
        return "".join(filter(str.isprintable, " ".join(message.split())))[:200].rstrip(".")

    def _error(self, cause: str) -> ModelError:
        return ModelError(f"The model server at {self._endpoint.base_url} {cause}.")
