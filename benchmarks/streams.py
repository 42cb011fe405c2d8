"""The server's cost of streams: long ones of each shape, and many at once."""

import asyncio
from contextlib import AsyncExitStack
from itertools import pairwise
from statistics import median

from playground.demo.script.bench import SHAPES

from .report import growth, heading, ms, row
from .server import Server
from .tab import Form, TimedReply, new_form, require_complete

SHORT = 13_107
LONG = 131_070
# The pace of a viewer's frames decides how often an open block is sent again, so long streams are paced too.
RATE = 40_000
TOOL = {"tools": '{"name": "note", "parameters": {"type": "object"}}'}


def form_for(format: str, shape: str) -> Form:
    form = new_form(format)
    if shape == "arguments":
        form |= TOOL
    if shape == "arguments" and format == "chat":
        form["tool_stream"] = "true"
    return form


async def shapes(server: Server) -> None:
    heading(
        f"One stream of {LONG:,} chunks, and against a tenth of that",
        "Format",
        "Shape",
        "CPU a chunk",
        "CPU",
        "Sent",
        "Bytes",
    )
    async with server.tab() as tab:

        async def cost(format: str, shape: str, chunks: int, times: int) -> tuple[float, int]:
            before = server.cpu_seconds
            for _ in range(times):
                reply = await tab.send(form_for(format, shape), f"/bench shape={shape} chunks={chunks} rate={RATE}")
                require_complete([reply])
            return (server.cpu_seconds - before) / times, reply.bytes

        for format in "chat", "responses", "messages":
            for shape in SHAPES:
                short_cpu, short_bytes = await cost(format, shape, SHORT, 3)
                long_cpu, long_bytes = await cost(format, shape, LONG, 1)
                cpu_figures = f"{long_cpu / LONG * 1e6:.0f} µs", growth(short_cpu, long_cpu)
                byte_figures = f"{long_bytes / 1e6:.1f} MB", growth(short_bytes, long_bytes)
                row(format, shape, *cpu_figures, *byte_figures)


async def crowd(server: Server) -> None:
    """A stream is on pace if its last text arrives within a second of when the provider sent it."""
    heading(
        "Streams of 1,000 chunks at 50 a second, all at once",
        "Streams",
        "On pace",
        "Worst delay",
        "CPU a chunk",
        "Memory",
    )
    for count in 100, 150, 200, 300, 400, 480:
        before = server.cpu_seconds
        replies = await _at_once(server, count, "/bench shape=prose chunks=1000 rate=50")
        delays = [reply.frame_times[-1] - reply.accepted_at - 20 for reply in replies]
        on_pace = sum(delay < 1 for delay in delays)
        microseconds = (server.cpu_seconds - before) / count * 1000
        row(count, on_pace, ms(max(delays)), f"{microseconds:.0f} µs", f"{server.memory_bytes >> 20} MiB")
        if on_pace < count:
            break


async def neighbours(server: Server) -> None:
    heading("The longest pause in someone else’s stream", "Meanwhile", "Pause")
    heavy = {
        "nothing": "/echo Hi",
        "a 4 MB prompt": "/count 1 " + "word " * 800_000,
        "an unpaced table of 131,070 chunks": f"/bench shape=table chunks={LONG} rate=0",
    }
    async with server.tab() as steady, server.tab() as other:
        for name, message in heavy.items():
            watching = asyncio.create_task(steady.send(new_form(), "/bench shape=prose chunks=300 rate=50"))
            await asyncio.sleep(0.5)
            await other.send(new_form(), message)
            row(name, ms(max(later - earlier for earlier, later in pairwise((await watching).frame_times))))


async def first_token(server: Server) -> None:
    heading("From Send to the first text, with a provider that answers at once", "Format", "Median of 20")
    async with server.tab() as tab:
        for format in "chat", "responses", "messages":
            replies = [await tab.send(new_form(format), "/count 3 rate=50") for _ in range(20)]
            row(format, ms(median(reply.frame_times[0] for reply in replies)))


async def _at_once(server: Server, count: int, message: str) -> list[TimedReply]:
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(server.tab()) for _ in range(count)]
        replies = await asyncio.gather(*(tab.send(new_form(), message) for tab in tabs))
    require_complete(replies)
    return replies
