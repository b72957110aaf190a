"""One request to a model server: its headers, its retries and the words for its failures."""

import asyncio
import json
import time
from collections.abc import Collection
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from llms.backoff import LONGEST_RETRY_AFTER, backoff, retry_after
from llms.cache import OpenCache
from llms.chat import Endpoint, Reply, Request
from llms.dialect import Dialect
from llms.errors import FailedAttempt, ModelError, NoContent
from llms.replies.structured import checked
from llms.responses import read_complaint, read_response

_CONNECT_TIMEOUT = 5.0
_PASSING_STATUSES = {408, 409, 429}


class Connection:
    def __init__(self, endpoint: Endpoint, cache: OpenCache | None) -> None:
        self._endpoint = endpoint
        self._cache = cache
        self._dialect = Dialect(endpoint.model)
        self._quiet_until = 0.0
        self._key = endpoint.read_key()
        self._has_answered = False
        self._base = endpoint.base_url.rstrip("/")

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, since it needs a running event loop."""
        headers = {"Accept": "application/json", "User-Agent": "civiq"}
        return aiohttp.ClientSession(
            headers=headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=_proxy_for(self._base),
            timeout=aiohttp.ClientTimeout(self._endpoint.timeout, sock_connect=_CONNECT_TIMEOUT),
        )

    async def ask(self, request: Request, *, check_model: bool = False) -> Reply:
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
        if check_model:
            await self._check_model(reply.model)
        if self._cache:
            self._cache.put(self._endpoint, reply)
        return checked(reply)

    async def close(self, running: Collection[asyncio.Task[Reply]]) -> None:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await self._session.close()

    async def _send(self, path: str, body: Any = None) -> tuple[aiohttp.ClientResponse, bytes]:
        method, url = "POST" if body else "GET", f"{self._base}/{path}"
        try:
            async with self._session.request(method, url, json=body, allow_redirects=False) as got:
                return got, await got.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from None

    async def _attempt(self, request: Request) -> Reply:
        while True:
            body, dropped = self._dialect.body(request), self._dialect.dropped(request)
            response, raw = await self._send("chat/completions", body)
            self._has_answered = True
            if response.status < 300:
                return read_response(request, raw, dropped)
            complaint = read_complaint(raw)
            if not self._dialect.learn(body, response.status, str(complaint)):
                raise self._rejection(response, complaint)

    async def _check_model(self, served: str) -> None:
        """Catch a server of one model that answers to any name, as llama.cpp does."""
        wanted = self._endpoint.model
        if not served.startswith(wanted) and await self._models() == [served]:
            raise self._error(f"has no model {wanted!r}, only {served!r}")

    async def _models(self) -> list[str]:
        try:
            listing = (await self._send("models"))[1]
            return [model["id"] for model in json.loads(listing)["data"]]
        except (FailedAttempt, ValueError, LookupError, TypeError):
            return []  # Servers need not list their models.

    def _unreachable(self, cause: Exception) -> FailedAttempt:
        if isinstance(cause, aiohttp.ClientSSLError):
            return FailedAttempt("has no trusted certificate, or does not speak https")
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            # A server that has answered may be restarting; one that never has is not there.
            return FailedAttempt("cannot be reached", retry=self._has_answered)
        if isinstance(cause, aiohttp.InvalidURL | aiohttp.ClientHttpProxyError):
            return FailedAttempt("cannot be reached; check its address, and that of any proxy")
        if isinstance(cause, TimeoutError):
            return FailedAttempt(f"gave no reply within {self._endpoint.timeout:g} s", retry=True)
        return FailedAttempt("dropped the connection", retry=True)

    def _rejection(self, response: aiohttp.ClientResponse, complaint: object) -> FailedAttempt:
        status, said = response.status, self._quote(complaint)
        if status in (401, 403):
            name = self._endpoint.api_key_env
            cause = f"refused the key in {name}" if name else "wants a key, and none was named"
        elif status in (400, 404) and "model" in said.lower() and self._endpoint.model in said:
            cause = f"does not serve the model {self._endpoint.model!r}"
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
        """The server's own message: one short line, without the key or terminal codes."""
        message = body.get("message", body.get("detail")) if isinstance(body, dict) else body
        if not isinstance(message, str) or message.lstrip().startswith("<"):
            return ""
        if self._key:
            message = message.replace(self._key, "[key]")
        return "".join(filter(str.isprintable, " ".join(message.split())))[:200].rstrip(".")

    def _error(self, cause: str) -> ModelError:
        return ModelError(f"The model server at {self._endpoint.base_url} {cause}.")


def _proxy_for(base_url: str) -> str | None:
    """aiohttp's own `trust_env` would also send whatever password ~/.netrc holds."""
    url, proxies = urlsplit(base_url), getproxies()
    proxy = None if proxy_bypass(url.netloc) else proxies.get(url.scheme, proxies.get("all"))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
