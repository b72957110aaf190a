"""See a request through to its reply: retry it, adapt it to the server and word its failures."""

import asyncio
import json
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from llms.account import Meter
from llms.backoff import LONGEST_RETRY_AFTER, backoff, retry_after
from llms.cache import OpenCache
from llms.chat import Endpoint, Reply, Request
from llms.complaints import Complaint, complaint_within, read_complaint
from llms.context import may_be_truncated
from llms.dialect import HARMLESS_PROMPT, Dialect
from llms.errors import FailedAttempt, ModelError, NoContent, OverBudget, Rejected
from llms.replies.structured import checked
from llms.responses import billed_tokens, filtered_reply, read_json, read_response
from llms.transport import Transport

_PASSING_STATUSES = {408, 409, 429}
_BLAMES_REQUEST = {400, 413, 422}
_TIMED_OUT = {408, 504, 524}  # A gateway gave up, and the model behind it may have gone on.
_PADDING = "\n1 2 3 4"  # It adds tokens to a prompt under any tokenizer.
_ROOM_WAIT = 0.02  # seconds between looks at whether the budget has room for another try


class Connection:
    """Asks one endpoint for a whole run, and remembers its dialect and any pause it asked for."""

    def __init__(self, endpoint: Endpoint, cache: OpenCache | None, meter: Meter) -> None:
        self._endpoint, self._cache, self._meter = endpoint, cache, meter
        self._dialect = Dialect(endpoint.model)
        self._quiet_until = 0.0
        self._is_first = True
        self._holds: dict[asyncio.Task[Reply] | None, Request] = {}
        self._key = endpoint.read_key()
        try:
            self._transport = Transport(endpoint, self._key)
        except FailedAttempt as failure:
            raise self._error(failure.cause) from None

    def start(
        self, request: Request, loop: asyncio.AbstractEventLoop
    ) -> asyncio.Task[Reply] | None:
        """Start to ask, or return None if the budget has no room for the request."""
        if not self._meter.hold(request):
            return None
        task = loop.create_task(self._ask(request))
        self._holds[task] = request
        return task

    async def close(self, running: Collection[asyncio.Task[Reply]]) -> None:
        """Cancel the requests in flight, and close the sockets."""
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        while self._holds:
            self._meter.release(self._holds.popitem()[1])
        await self._transport.close()

    async def _ask(self, request: Request) -> Reply:
        """Return the reply and cache it, or raise ModelError once no further try can help."""
        for attempt in range(self._endpoint.retries + 1):
            while (quiet := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(quiet)
            try:
                reply = await self._paid_attempt(request)
                break
            except FailedAttempt as failure:
                if not failure.retry or attempt == self._endpoint.retries:
                    if request.schema and isinstance(failure, NoContent):
                        empty = Reply(request, "", "", cut_short=False)
                        self._meter.settle(empty)
                        return checked(empty)
                    tries = f", after {attempt + 1} tries" if attempt else ""
                    error = self._error(failure.cause + tries)
                    if failure.is_rejection:
                        error = Rejected(str(error), request.id)
                    raise error from None
                # A rate limit is on the key, so every request of the run waits it out.
                self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)
            await asyncio.sleep(backoff(attempt))
        self._meter.settle(reply)
        if self._is_first:
            self._is_first = False
            await self._check_server(reply)
        if may_be_truncated(reply):
            await self._check_context(reply)
        if self._cache:
            self._cache.put(self._endpoint, reply)
        return checked(reply)

    async def _paid_attempt(self, request: Request) -> Reply:
        """Make one try within the budget. The caller charges a reply, and this charges the rest."""
        while True:
            await self._hold(request)
            try:
                if reply := await self._attempt(request):
                    return reply
            except FailedAttempt as failure:
                if failure.tokens:
                    self._meter.charge(request, *failure.tokens)
                elif failure.may_be_billed:
                    self._meter.doubt(request)
                raise
            except asyncio.CancelledError:
                self._meter.doubt(request)
                raise
            finally:
                self._meter.release(self._holds.pop(asyncio.current_task()))

    async def _hold(self, request: Request) -> None:
        """Hold what a further try can use, once the tries in flight have left room for it."""
        task = asyncio.current_task()
        while task not in self._holds:
            if self._meter.hold(request):
                self._holds[task] = request
            elif self._meter.is_idle:
                raise self._meter.shortfall(request)
            else:
                await asyncio.sleep(_ROOM_WAIT)

    async def _attempt(self, request: Request) -> Reply | None:
        """Return the reply, or None if the server rejected a setting that is now given up."""
        body, dropped = self._dialect.body(request), self._dialect.dropped(request)
        response = await self._transport.chat(body)
        if not response.is_success:
            answer, complaint = None, read_complaint(response.status_code, response.content)
        elif within := complaint_within(answer := read_json(response.content)):
            complaint = within
        else:
            return read_response(request, answer, dropped)
        if complaint.is_filter:
            return filtered_reply(request, answer, dropped)
        tokens = billed_tokens(answer)
        may_adapt = complaint.may_blame_request and not tokens
        if may_adapt and self._dialect.learn(body, complaint, request.extra):
            if "max_tokens" in self._dialect.dropped(request):
                self._meter.lose_limit()
            return None
        failure = self._rejection(complaint, max(complaint.wait, retry_after(response.headers)))
        broke_off = response.is_success and complaint.status >= 500
        failure.may_be_billed = bool(tokens) or broke_off or complaint.status in _TIMED_OUT
        failure.tokens = tokens
        failure.is_rejection = complaint.status in _BLAMES_REQUEST and complaint.may_blame_request
        raise failure

    async def _check_server(self, first: Reply) -> None:
        """Raise ModelError if the first reply shows that no other would be of use."""
        if first.filtered and not first.text:
            await self._check_filter(first.request)
        # On Azure, the name asked for is that of a deployment and need not be the model's.
        elif not self._endpoint.api_version:
            await self._check_model(first.model)

    async def _check_context(self, reply: Reply) -> None:
        """Raise ModelError if the server read only part of a prompt, as Ollama does in silence.

        A server that read it all counts more tokens in the same prompt made a little longer.
        """
        request, counted = reply.request, reply.prompt_tokens
        prompt = request.prompt + _PADDING
        try:
            longer = await self._paid_attempt(
                replace(request, prompt=prompt, max_tokens=16, allow_empty=True)
            )
        except FailedAttempt as failure:
            if failure.is_rejection:  # A server that refuses a long prompt cuts none.
                return
            raise self._error(failure.cause) from None
        self._meter.settle_aside(longer)
        if longer.prompt_tokens == counted:
            raise self._error(
                f"read only {counted:,} tokens of a longer prompt, so its reply was not used; give"
                " the model a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH=16384)"
            )

    async def _check_filter(self, refused: Request) -> None:
        """Tell a filter that refused one prompt from a server that refuses them all."""
        harmless = Request("", HARMLESS_PROMPT, max_tokens=16, allow_empty=True)
        # With no room or no reply nothing is learnt, and the run's own requests will show why.
        with suppress(FailedAttempt, OverBudget):
            reply = await self._paid_attempt(
                replace(harmless, system=refused.system, extra=refused.extra)
            )
            self._meter.settle_aside(reply)
            if reply.filtered:
                where = ", or the system prompt" if refused.system else ""
                raise self._error(
                    f"filters even the prompt “{HARMLESS_PROMPT}”; check its content filter{where}"
                )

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

    def _rejection(self, complaint: Complaint, wait: float) -> FailedAttempt:
        status, said = complaint.status, self._quote(complaint.message)
        retry = status in _PASSING_STATUSES or status >= 500
        if complaint.is_out_of_credit:
            cause, retry = "says that the account is out of credit", False
        elif complaint.is_daily_quota:
            cause, retry = "says that the quota for the day is used up; try again tomorrow", False
        elif retry and wait > LONGEST_RETRY_AFTER:
            cause, retry = f"asks for a pause of {wait / 60:,.0f} minutes; try again then", False
        elif complaint.is_bad_key:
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
        cause += f" (HTTP {status}{said and ': '}{said})"
        return FailedAttempt(cause, retry=retry, wait=wait)

    def _quote(self, message: str) -> str:
        """Return the server's own message as one short line, without the key or terminal codes."""
        if self._key:
            message = message.replace(self._key, "[key]")
        return "".join(filter(str.isprintable, " ".join(message.split())))[:200].rstrip(".")

    def _error(self, cause: str) -> ModelError:
        return ModelError(f"The model server at {self._endpoint.base_url} {cause}.")
