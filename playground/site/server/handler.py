"""HTTP requests, each answered in one of a few lasting threads.

Every view here is synchronous. Django's own handler would start a thread and open a database connection for each
request, and cross between that thread and the event loop a dozen times, which doubles the cost of a small one.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from playground.runs.runtime import Runtime
from playground.site.stack import with_stack_room
from playground.storage import downloads, large_work

from .asset_cache import AssetCache
from .forms import FormRequest

# Requests in the queue for large work are not counted among these.
SMALL_REQUESTS_AT_ONCE = 32
# A request runs alone for this long. Threads share one interpreter, so short requests that ran side by side would
# take more time in all, and would each end as late as the last.
HEAD_START_SECONDS = 0.03
DOWNLOAD_THREADS = 2
IN_MEMORY_BYTES = 4 * 2**20


class Permit:
    """One place that a semaphore gives. Releasing it again does nothing."""

    def __init__(self, semaphore: asyncio.Semaphore) -> None:
        self.semaphore = semaphore
        self.is_held = False

    async def acquire(self) -> None:
        self.is_held = await self.semaphore.acquire()

    def release(self) -> None:
        if self.is_held:
            self.is_held = False
            self.semaphore.release()


class HttpHandler(ASGIHandler):
    request_class = FormRequest
    chunk_size = downloads.CHUNK_BYTES

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.load_middleware(is_async=False)
        self.assets = AssetCache()
        self.permits = asyncio.Semaphore(SMALL_REQUESTS_AT_ONCE)
        self.head_starts = asyncio.Semaphore(1)
        # A thread is started only when none is idle.
        self.threads = ThreadPoolExecutor(SMALL_REQUESTS_AT_ONCE + large_work.MAX_QUEUED, "view")
        self.download_threads = ThreadPoolExecutor(DOWNLOAD_THREADS, "download")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # Our own server hands over the body as the file that it received it in: see bodies.py.
        with suppress(RequestAborted), scope.get("body_file") or await self.read_body(receive) as body:
            response: HttpResponseBase | None = self.assets.get(scope)
            if response is None:
                response = await self._respond_in_thread(scope, body)
                self.assets.offer(scope, response)
            if isinstance(response, StreamingHttpResponse):
                await self._stream(response, send)
            else:
                await self.send_response(response, send)

    async def _respond_in_thread(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        loop = asyncio.get_running_loop()
        permit = Permit(self.permits)
        head_start = Permit(self.head_starts)

        def make_way() -> None:
            head_start.release()
            permit.release()

        def respond() -> HttpResponseBase:
            with large_work.for_request(on_joining=lambda: loop.call_soon_threadsafe(make_way)):
                return self._respond(scope, body)

        with ExitStack() as at_end:
            at_end.callback(make_way)
            await permit.acquire()
            await head_start.acquire()
            at_end.callback(loop.call_later(HEAD_START_SECONDS, head_start.release).cancel)
            return await loop.run_in_executor(self.threads, with_stack_room, respond)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response: Any = refusal
        if request:
            request.runtime = self.runtime  # type: ignore[attr-defined]
            response = self.get_response(request)
        if response.streaming:
            close_old_connections()
            return response  # type: ignore[no-any-return]
        # The request is finished before it is sent, in the thread that holds its connection.
        response.close()
        if len(response.content) > IN_MEMORY_BYTES:
            # With a full disk it is sent from memory.
            with suppress(OSError):
                return _from_disk(response)
        return response  # type: ignore[no-any-return]

    async def _stream(self, response: StreamingHttpResponse, send: Any) -> None:
        """Make each chunk only when the client has read the one before. No thread is held in between."""
        loop = asyncio.get_running_loop()
        chunks = iter(response)

        async def chunks_from_threads() -> AsyncIterator[bytes]:
            while (chunk := await loop.run_in_executor(self.download_threads, _next_chunk, chunks)) is not None:
                yield chunk

        response.streaming_content = chunks_from_threads()
        try:
            await self.send_response(response, send)
        finally:
            await loop.run_in_executor(self.download_threads, response.close)


def _next_chunk(chunks: Iterator[bytes]) -> bytes | None:
    try:
        return next(chunks, None)
    finally:
        close_old_connections()


def _from_disk(response: HttpResponse) -> StreamingHttpResponse:
    """Return the same response from a temporary file, so that a slow client does not keep it in memory."""
    file = TemporaryFile()  # noqa: SIM115
    file.write(response.content)
    file.flush()
    streamed = StreamingHttpResponse(downloads.file_chunks(file), status=response.status_code, headers=response.headers)
    streamed.cookies = response.cookies
    return streamed
