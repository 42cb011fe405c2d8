"""What the proxy adds to a call while it records everything: time to the first token, and CPU for each chunk."""

import asyncio
import json
import secrets
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from statistics import median
from urllib.parse import urlsplit

from .report import heading, ms, row
from .server import ROOT, Server, two_processes

CALLS = 60
CLIENTS = 10
TURNS = 10
TIMED_CALLS = 1000
MEMORY_CALLS = 50_000
CALLS_A_STEP = 5000
HISTORY = [
    {"role": ("user", "assistant")[number % 2], "content": f"Step {number}. " + "Check the result and go on. " * 36}
    for number in range(200)
]
Messages = list[dict[str, str]]


@dataclass
class Connection:
    """A client that does almost no work of its own, because it shares the machine with the server."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    head: str

    async def ask(self, history: Messages, prompt: str) -> float:
        """Read a whole streamed reply. Return the seconds to its first event."""
        messages = [*history, {"role": "user", "content": prompt}]
        body = json.dumps({"model": "glm-5.3", "stream": True, "messages": messages}).encode()
        started = time.perf_counter()
        self.writer.write(f"{self.head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = await self.reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise SystemExit(head.decode())
        await self.reader.readuntil(b"data: ")
        seconds = time.perf_counter() - started
        end = b""
        while not end.endswith(b"\r\n0\r\n\r\n"):
            data = await self.reader.read(2**20)
            if not data:
                raise SystemExit("A reply was cut off.")
            end = (end + data)[-16:]
        return seconds


@asynccontextmanager
async def connected(url: str, key: str) -> AsyncIterator[Connection]:
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    head = f"POST {address.path}/v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
    try:
        yield Connection(reader, writer, head)
    finally:
        writer.close()


async def proxy(server: Server) -> None:
    await _measure([server])


async def processes(server: Server) -> None:
    """The CPU is that of both servers, without the database's."""
    print("\n## Two processes, with PostgreSQL and Redis")
    with two_processes(beside=server) as servers:
        await _measure(servers)


async def memory(server: Server) -> None:
    token = new_token(server)
    heading("The proxy's memory over many calls", "Calls", "Memory")
    for done in range(CALLS_A_STEP, MEMORY_CALLS + 1, CALLS_A_STEP):
        await converse([server], token, CALLS_A_STEP)
        row(f"{done:,}", f"{server.memory_bytes / 2**20:.0f} MiB")


async def _measure(servers: list[Server]) -> None:
    token = new_token(servers[0])
    await _first_token(servers[0], token)
    await _chunks(servers, token)
    await _many_calls(servers, token)


def new_token(server: Server) -> str:
    command = [sys.executable, "-m", "playground.site", "token", "create", "--name", "benchmark"]
    return subprocess.check_output(command, cwd=ROOT, env=server.environment, text=True).strip()


def _proxy_url(servers: list[Server], client: int = 0) -> str:
    return f"{servers[client % len(servers)].url}/proxy/seedrouter"


def _cpu_seconds(servers: list[Server]) -> float:
    return sum(server.cpu_seconds for server in servers)


async def _first_token(server: Server, token: str) -> None:
    url = _proxy_url([server])
    heading("Time that the proxy adds to the first token", "Request", "Median", "Least", "Server CPU a call")
    cases: list[tuple[str, Messages, bool]] = [
        ("A short prompt", [], False),
        ("200 kB of history", HISTORY, False),
        ("200 kB of history, in a new session each time", HISTORY, True),
    ]
    for name, history, starts_sessions in cases:
        direct = []
        proxied = []
        before = server.cpu_seconds
        async with (
            connected(server.environment["SEEDROUTER_BASE_URL"], "none") as provider,
            connected(url, token) as through_proxy,
        ):
            head = through_proxy.head
            for number in range(CALLS):
                if starts_sessions:
                    through_proxy.head = f"{head}X-Session-Id: {number}\r\n"
                prompt = f"/bench chunks=20 rate=200 call={number}"
                direct.append(await provider.ask(history, prompt))
                proxied.append(await through_proxy.ask(history, prompt))
        added = (median(proxied) - median(direct)) * 1000
        least = (min(proxied) - min(direct)) * 1000
        cpu = (server.cpu_seconds - before) / CALLS * 1000
        row(name, f"{added:.1f} ms", f"{least:.1f} ms", f"{cpu:.0f} ms")


async def _chunks(servers: list[Server], token: str) -> None:
    async def stream(number: int, chunks: int, rate: int) -> None:
        async with connected(_proxy_url(servers, number), token) as connection:
            await connection.ask([], f"/bench chunks={chunks} rate={rate} call={number}")

    heading("The proxy's CPU for each chunk", "Streams", "CPU a chunk")
    for name, streams, chunks, rate in (
        ("One of 100,000 chunks", 1, 100_000, 0),
        ("100 of 500 chunks, at 50 a second", 100, 500, 50),
    ):
        before = _cpu_seconds(servers)
        await asyncio.gather(*(stream(number, chunks, rate) for number in range(streams)))
        microseconds = (_cpu_seconds(servers) - before) / (streams * chunks) * 1e6
        row(name, f"{microseconds:.0f} µs")


async def _many_calls(servers: list[Server], token: str) -> None:
    title = f"{TIMED_CALLS:,} short calls of one token, {CLIENTS} at once"
    heading(title, "Calls a second", "Median first token", "Slowest first token", "Server CPU a call")
    before = _cpu_seconds(servers)
    started = time.perf_counter()
    waits = await converse(servers, token, TIMED_CALLS)
    rate = TIMED_CALLS / (time.perf_counter() - started)
    cpu = (_cpu_seconds(servers) - before) / TIMED_CALLS * 1000
    row(f"{rate:.0f}", ms(median(waits)), ms(max(waits)), f"{cpu:.1f} ms")


async def converse(servers: list[Server], token: str, calls: int) -> list[float]:
    """Make the calls as conversations of a few turns each. Return the seconds to each first event."""
    waits = []

    async def client(number: int) -> None:
        async with connected(_proxy_url(servers, number), token) as connection:
            for _ in range(calls // CLIENTS // TURNS):
                history: Messages = []
                for _ in range(TURNS):
                    prompt = f"/bench chunks=20 rate=0 call={secrets.token_hex(8)}"
                    waits.append(await connection.ask(history, prompt))
                    history += [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Done."}]

    await asyncio.gather(*map(client, range(CLIENTS)))
    return waits
