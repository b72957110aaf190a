"""Carry requests to a model server through the `openai` library, in its plain or its Azure form.

The library's defaults suit one account at OpenAI: it takes keys, headers and an address from the
environment, follows redirects and retries. An endpoint here may be anybody's server, so all of that
is turned off. Responses come back raw, since servers depart from the library's types in many ways.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
import openai

from llms.chat import Endpoint
from llms.errors import FailedAttempt

LARGEST_RESPONSE = 64_000_000  # bytes
_CONNECT_TIMEOUT = 5.0
_BAD_ADDRESS = "cannot be reached; check its address, and that of any proxy"


class Transport:
    """Sends single tries to one endpoint, and returns each response whatever its status.

    A try that gets no whole response raises FailedAttempt.
    """

    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._timeout = endpoint.timeout
        self._has_answered = False
        # The library insists on a key, and leaves it out only where a request says so.
        self._omitted = {} if key else dict.fromkeys(("Authorization", "api-key"), openai.omit)
        try:
            self._client = _client_for(endpoint, key or "none")
        except (httpx2.InvalidURL, ValueError):
            raise FailedAttempt(_BAD_ADDRESS) from None

    async def chat(self, body: dict[str, Any]) -> httpx2.Response:
        """Ask for a chat completion."""
        create = self._client.chat.completions.with_raw_response.create
        # By name, the library takes only OpenAI's own fields, and spends CPU on walking them.
        return await self._send(create, model=body["model"], messages=(), extra_body=body)

    async def models(self) -> httpx2.Response:
        """Ask for the list of the server's models."""
        return await self._send(self._client.models.with_raw_response.list)

    async def close(self) -> None:
        await self._client.close()

    async def _send(self, call: Callable[..., Awaitable[Any]], **body: Any) -> httpx2.Response:
        try:
            # The library's own limit is on each read, which a server that trickles never meets.
            async with asyncio.timeout(self._timeout):
                response = (await call(**body, extra_headers=self._omitted)).http_response
        except openai.APIStatusError as error:
            response = error.response
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from None
        except UnicodeError:
            raise FailedAttempt("cannot exchange text that is not valid Unicode") from None
        self._has_answered = True
        return response

    def _unreachable(self, error: BaseException) -> FailedAttempt:
        # The library wraps aiohttp's errors in classes that tell fewer causes apart.
        while error.__cause__ and not isinstance(error, aiohttp.ClientError | TimeoutError):
            error = error.__cause__
        if isinstance(error, aiohttp.ClientSSLError):
            return FailedAttempt("has no trusted certificate, or does not speak https")
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            # A server that has answered may be restarting; one that never has is not there.
            return FailedAttempt("cannot be reached", retry=self._has_answered)
        if isinstance(error, aiohttp.InvalidURL | aiohttp.ClientHttpProxyError):
            return FailedAttempt(_BAD_ADDRESS)
        if isinstance(error, TimeoutError):
            cause = f"gave no reply within {self._timeout:g} s"
        else:
            cause = "dropped the connection"
        return FailedAttempt(cause, retry=True, may_be_billed=True)


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leave out the headers that come from `OPENAI_*` variables or describe this machine."""
        return {
            "Accept": "application/json",
            "Accept-Encoding": "identity",  # The limit on size counts bytes as they arrive.
            "Content-Type": "application/json",
            "User-Agent": "civiq",
        }


class _AzureClient(_Client, openai.AsyncAzureOpenAI):
    pass


def _client_for(endpoint: Endpoint, key: str) -> openai.AsyncOpenAI:
    proxy = _proxy_for(endpoint.base_url)
    settings: dict[str, Any] = {
        "api_key": key,
        "max_retries": 0,
        "timeout": openai.Timeout(None, connect=_CONNECT_TIMEOUT),
        "http_client": openai.DefaultAioHttpClient(
            follow_redirects=False,
            trust_env=False,
            proxy=proxy,
            verify=_trust_for(endpoint.base_url, proxy),
            event_hooks={"response": [_limit_size]},
        ),
    }
    if not (version := endpoint.api_version):
        return _Client(base_url=endpoint.base_url.rstrip("/"), **settings)
    # Azure's portal shows a deployment's address with the operation at its end.
    address = endpoint.base_url.partition("?")[0].rstrip("/").removesuffix("/chat/completions")
    path = urlsplit(address).path.split("/")
    if path[-1] == "v1":  # Azure's newer API has OpenAI's own paths.
        return _Client(base_url=address, default_query={"api-version": version}, **settings)
    if "openai" in path:
        return _AzureClient(base_url=address, api_version=version, **settings)
    return _AzureClient(azure_endpoint=address, api_version=version, **settings)


def _trust_for(*addresses: str | None) -> ssl.SSLContext:
    """Return the system's trust in certificates, or none at all if every address is plain http.

    Loading the certificates takes longer than a request to a server nearby.
    """
    if all(address.startswith("http://") for address in filter(None, addresses)):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context()  # This heeds SSL_CERT_FILE.


def _proxy_for(base_url: str) -> str | None:
    """Return the proxy that the environment names for an address, if it names one."""
    url, proxies = urlsplit(base_url), getproxies()
    proxy = None if proxy_bypass(url.netloc) else proxies.get(url.scheme, proxies.get("all"))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


async def _limit_size(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _LimitedStream(response.stream)


class _LimitedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > LARGEST_RESPONSE:
                cause = f"sent a reply of more than {LARGEST_RESPONSE / 1e6:g} MB"
                raise FailedAttempt(cause, may_be_billed=True)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
