"""HTTP requests, each answered whole in one of a few lasting threads.

Every view here is synchronous. Django's own handler would start a thread and open a database connection for each
request, and cross between that thread and the event loop a dozen times, which doubles the cost of a small one.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase

THREADS = 32


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(THREADS, "view")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # Our own server hands over the body as the file that it received it in: see bodies.py.
        with suppress(RequestAborted), scope.get("body_file") or await self.read_body(receive) as body:
            response = await asyncio.get_running_loop().run_in_executor(self.threads, self._respond, scope, body)
            await self.send_response(response, send)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response: Any = self.get_response(request) if request else refusal
        # No response streams, so the request is finished before it is sent, in the thread that holds its connection.
        response.close()
        return response  # type: ignore[no-any-return]
