"""The Traffic pages with a million calls, a long session, and the import of its log."""

import asyncio
import json
import random
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from .pages import COLUMNS, LARGE, timed
from .report import heading, ms, row
from .server import Server

CALLS = 1_000_000
LONG_SESSION = 1000
# The log's limit on size would not hold every call of the long session, so it has few tokens until its last calls.
LARGE_RESULTS = 100
FILTERS = ("", "model=glm-5.3", "status=failed", "model=glm-5.3&status=stopped", "token=imported&end=2026-01-02")


async def traffic(server: Server) -> None:
    heading(f"Traffic: a session of {LONG_SESSION:,} calls, among {CALLS:,}", *COLUMNS)
    async with server.tab() as tab:
        log = b"".join(log_lines())
        start = time.perf_counter()
        session = (await tab.http.post("/traffic/import", files={"file": log})).headers["Location"]
        row("Import its log", ms(time.perf_counter() - start), "", "", f"{len(log) >> 10:,} kB")
        while "data-waiting-calls" in (await tab.http.get(session)).text:
            pass
        await asyncio.to_thread(multiply, server.folder / "playground.sqlite3")
        await _wait_for_sums(server)
        await timed(tab, "The end of its transcript", LARGE, f"{session}?part=20")
        for query in FILTERS:
            page = await timed(tab, f"`/traffic?{query}`", LARGE, f"/traffic?{query}")
            older = re.search(r"after=[\w-]+", page.text)
            if older:
                await timed(tab, "Its next page", LARGE, f"/traffic?{query}&{older[0]}")


async def _wait_for_sums(server: Server) -> None:
    """The server would have added up the long sessions as their calls came."""
    unsummed = "SELECT 1 FROM traffic_session WHERE call_count > summed_calls + 100"
    await server.wait_for_row(f"SELECT 1 WHERE NOT EXISTS ({unsummed})")


def log_lines() -> Iterator[bytes]:
    """Yield a conversation that grows to about 200,000 tokens."""
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 7))) for _ in range(5000)]
    messages = [{"role": "system", "content": " ".join(rng.choices(vocabulary, k=1500))}]
    tokens = 2000
    for number in range(LONG_SESSION):
        words = 1300 if number >= LONG_SESSION - LARGE_RESULTS else 8
        messages.append({"role": "user", "content": " ".join(rng.choices(vocabulary, k=words))})
        answer = {"role": "assistant", "content": " ".join(rng.choices(vocabulary, k=8))}
        usage = {"completion_tokens": 12, "prompt_tokens_details": {"cached_tokens": tokens // 64 * 64}}
        tokens += words * 4 // 3 + 12
        response = {
            "choices": [{"message": answer, "finish_reason": "stop"}],
            "usage": usage | {"prompt_tokens": tokens},
        }
        yield json.dumps({"request": {"model": "glm-5.3", "messages": messages}, "response": response}).encode() + b"\n"
        messages.append(answer)


def multiply(database: Path) -> None:
    """Copy the first call. The older half of the copies have a session each, and the rest are in long sessions."""
    half = CALLS // 2
    id = "printf('%08x%08x', {0} * 2654435761 % 4294967296, {0})"
    first = f"(CASE WHEN n < {half} THEN n ELSE n / {LONG_SESSION} * {LONG_SESSION} END)"
    size = f"(CASE WHEN n < {half} THEN 1 ELSE {LONG_SESSION} END)"
    when = "datetime('2026-01-01', '+' || ({0} * 10) || ' seconds')"
    archive = f"{first} + 1000"
    session = {"id": id.format("n"), "archive_id": archive, "call_count": size, "first_at": when.format("n")}
    session |= {"summed_calls": "0", "figures": "NULL"}
    call = {"run_id": id.format("n"), "session_id": id.format(first), "position": f"n - {first} + 1"}
    status = "CASE WHEN n % 5003 THEN 'completed' ELSE 'failed' END"
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.execute("PRAGMA cache_size = -500000")

        def copy(table: str, values: dict[str, str], only: str = "true") -> None:
            columns = [column[1] for column in connection.execute(f"PRAGMA table_info({table})")]
            selected = ", ".join(values.get(column, f'original."{column}"') for column in columns)
            connection.execute(f"""
                WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {CALLS})
                INSERT INTO {table} SELECT {selected}
                FROM (SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1) original, numbers WHERE {only}
            """)

        copy("runs_archive", {"id": archive}, only=f"n = {first}")
        copy("traffic_session", session | {"last_at": when.format(f"(n + {size} - 1)")}, only=f"n = {first}")
        copy("costs_entry", {"id": id.format("n"), "created": when.format("n"), "status": status})
        copy("runs_run", {"entry_id": id.format("n"), "archive_id": archive})
        copy("traffic_call", call | {"created": when.format("n"), "status": status})
