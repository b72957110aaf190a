"""Serve a local chat endpoint that costs next to nothing, and note when it was asked."""

import asyncio
import json
import threading
import zlib
from time import perf_counter

from aiohttp import web


class Endpoint:
    """Serves from a thread until the process ends. The reply follows from the prompt alone."""

    def __init__(self, latency: float) -> None:
        self.latency = latency
        self.prompts: list[str] = []
        self.first = self.last = 0.0
        loop, app = asyncio.new_event_loop(), web.Application()
        app.router.add_post("/v1/chat/completions", self._reply)
        runner = web.AppRunner(app, access_log=None)
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0, backlog=512).start())
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _reply(self, request: web.Request) -> web.Response:
        self.first = self.first or perf_counter()
        prompt = json.loads(await request.read())["messages"][-1]["content"]
        self.prompts.append(prompt)
        if self.latency:
            await asyncio.sleep(self.latency)
        options = [line for line in prompt.splitlines() if line.startswith("(")]
        text = options[zlib.crc32(prompt.encode()) % len(options)]
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        self.last = perf_counter()
        return web.json_response(
            {
                "id": f"chat-{len(self.prompts)}",
                "object": "chat.completion",
                "created": 0,
                "model": "m",
                "choices": [choice | {"index": 0}],
                "usage": {"prompt_tokens": 70, "completion_tokens": 5, "total_tokens": 75},
            }
        )
