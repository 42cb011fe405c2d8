"""Makes the HTTP call. Nothing is ever sent twice: only a connection that could not be made is tried elsewhere."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Protocol

import httpx
from msgspec import Struct
from msgspec.structs import replace

from playground.wire.replies import limits, sse
from playground.wire.replies.endings import Ending
from playground.wire.replies.parser import ResponseHeaders, ResponseParser
from playground.wire.replies.reply import Reply
from playground.wire.requests.request import Request

from .bodies import chunks_of
from .client import HttpClient
from .key_removal import without_key
from .sockets import Socket
from .transport import ON_SENDING, NotSent

# A pace function is awaited with the size of each read, before the read is parsed, and may hold the reply back.
Pace = Callable[[int], Awaitable[None]]


class Timeouts(Struct, frozen=True):
    """These are in seconds. A model can be silent for minutes while it reasons or writes a call's arguments."""

    silence: float = 900
    total: float = 3 * 3600
    # This covers the lookup, the connection, a proxy's handshake and TLS together.
    connect: float = 15
    # Usage may follow a Chat finish, and after the last event the connection is worth keeping if it ends at once.
    after_ending: float = 15
    after_last_event: float = 0.05


class SizedStream(Protocol):
    def __len__(self) -> int: ...

    def __aiter__(self) -> AsyncIterator[bytes]: ...


Content = bytes | SizedStream


def _shorten(deadline: asyncio.Timeout, latest: float) -> None:
    deadline.reschedule(min(deadline.when() or 0, latest))


class Call:
    """Sends one request and reads its reply. `on_block` gets each block of whole events, and when it arrived."""

    method = "POST"

    def __init__(self, request: Request, key: str, on_block: Callable[[bytes, int], None], timeouts: Timeouts) -> None:
        self.request = request
        self.key = key
        self.on_block = on_block
        self.timeouts = timeouts
        self.parser = ResponseParser(request.format)
        self.framer = sse.Framer()
        self.started = time.monotonic()
        # A busy server sets these seconds to rest between reads, so that it reads several events at once.
        self.pause = 0.0
        self.may_be_sent = False

    @property
    def elapsed(self) -> int:
        """Return the milliseconds since the request was sent."""
        return round((time.monotonic() - self.started) * 1000)

    @property
    def size(self) -> int:
        """Return the number of characters and unparsed bytes of the reply that are in memory."""
        return self.parser.builder.characters + len(self.parser.body) + len(self.framer.pending)

    async def send(self, client: HttpClient, content: Content, pace: Pace | None = None) -> Ending | None:
        """Send the request and read until the response ends. Return why it ended early, if it did."""
        self.started = time.monotonic()
        try:
            async with asyncio.timeout(self.timeouts.total) as deadline:
                response = await self._connect(client, content)
                try:
                    return await self._read(response, deadline, pace)
                finally:
                    await response.aclose()
        except NotSent as error:
            return replace(error.ending, quote=self._without_key(error.ending.quote))
        except httpx.TimeoutException:
            return Ending("interrupted", "timeout")
        except TimeoutError:
            return Ending("interrupted", "endless")
        except httpx.HTTPError as error:
            return Ending("interrupted", "cut", quote=self._without_key(str(error)))

    def finish(self, interruption: Ending | None) -> Reply:
        self._parse(self.framer.rest())
        if interruption and not self.may_be_sent and self.parser.head is None:
            interruption = replace(interruption, unsent=True)
        return self.parser.finish(self.elapsed, interruption)

    async def _connect(self, client: HttpClient, content: Content) -> httpx.Response:
        async def post(url: str) -> httpx.Response:
            timeout = httpx.Timeout(self.timeouts.silence, connect=self.timeouts.connect)
            headers = self._headers()
            if len(content):
                headers["Content-Length"] = str(len(content))
            extensions = {"timeout": timeout.as_dict(), ON_SENDING: self._on_sending}
            return await client.open(self.method, url, headers, content, extensions)

        try:
            return await post(self.request.url)
        except NotSent:
            if not self.request.fallback_url:
                raise
            return await post(self.request.fallback_url)

    def _on_sending(self) -> None:
        self.may_be_sent = True

    def _headers(self) -> dict[str, str]:
        return self.request.headers(self.key)

    def _read_head(self, response: httpx.Response) -> ResponseHeaders:
        headers = [
            (name, self._without_key(value)) for name, value in response.headers.multi_items() if name != "set-cookie"
        ]
        self.parser.head = ResponseHeaders(response.status_code, headers, self.elapsed, str(response.url))
        return self.parser.head

    async def _read(self, response: httpx.Response, deadline: asyncio.Timeout, pace: Pace | None) -> Ending | None:
        self._read_head(response)
        loop = asyncio.get_running_loop()
        socket = response.extensions.get("network_stream")
        async for data in chunks_of(response):
            if pace:
                await pace(len(data))
            self._feed(data)
            if self.parser.limit:
                return Ending("interrupted", self.parser.limit)
            if self.parser.reader.done:
                _shorten(deadline, loop.time() + self.timeouts.after_last_event)
            elif self.parser.builder.ending:
                _shorten(deadline, loop.time() + self.timeouts.after_ending)
            if isinstance(socket, Socket):
                socket.pause = self._allowed_pause()
        return None

    def _allowed_pause(self) -> float:
        """The time of the answer's first token is reported, so no read before it may be late."""
        builder = self.parser.builder
        if builder.timing.first_answer is None or builder.ending:
            return 0
        return self.pause

    def _feed(self, data: bytes) -> None:
        self._parse(self.framer.feed(data))
        # An event that never ends goes to the parser as it is, so that the parser sees it pass a limit.
        if len(self.framer.pending) > limits.MAX_EVENT_BYTES or self.framer.pending_lines > limits.MAX_LINES:
            self._parse(self.framer.rest())

    def _parse(self, block: bytes) -> None:
        if block:
            at = self.elapsed
            block = self._cleaned(block)
            self.parser.feed(block, at)
            self.on_block(block, at)

    def _cleaned(self, block: bytes) -> bytes:
        head = self.parser.head
        return without_key(block, self.key, is_error=head is None or head.is_error)

    def _without_key(self, text: str) -> str:
        return without_key(text.encode(), self.key, is_error=True).decode()
