"""Pages and posts over HTTP, small and large."""

import asyncio
import io
import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from statistics import median
from typing import Any

import httpx
from PIL import Image

from .report import heading, marked_if_missed, ms, row
from .seed import CONVERSATIONS, RUNS
from .server import ROOT, Server
from .tab import Form, Tab, last_value, multipart, new_form

# These are the targets, in seconds.
ORDINARY = 0.05
LARGE = 0.3
USAGE = 0.2

TURNS = 1000
# A person takes at least this long between opening the Import dialog and pasting into it.
SECONDS_TO_PASTE = 1
COLUMNS = "What", "First", "Median of 5", "Target", "Size"


async def timed(tab: Tab, name: str, target: float, url: str, form: Form | None = None, **files: Any) -> httpx.Response:
    """Time five requests, which are posts if there is a form. The first must meet the target too, with no cache."""
    method = "GET" if form is None else "POST"
    times = []
    for _ in range(5):
        request = tab.http.build_request(method, url, files=multipart(form or {}) | files)
        request.read()
        start = time.perf_counter()
        response = await tab.http.send(request)
        times.append(time.perf_counter() - start)
        if response.is_error:
            raise SystemExit(f"{url} answered {response.status_code}.")
    _row(name, times, target, len(response.content))
    return response


async def wait_for_usage_sums(server: Server) -> None:
    """The server would have added up each day of a seeded ledger as it ended."""
    await server.wait_for_row("SELECT 1 FROM costs_summingprogress WHERE until >= date('now', '-5 minutes')")


async def small(server: Server) -> None:
    heading("A conversation of two turns", *COLUMNS)
    async with server.tab() as tab:
        form = await _conversation(tab, 2)
        await timed(tab, "New conversation", ORDINARY, "/")
        await _in_conversation(tab, form, ORDINARY)
        await _sends(tab, "Send", ORDINARY, form, "/echo Hi")
        await _sharing(tab, form, ORDINARY)
        for url in (
            "/usage",
            "/forecast",
            "/rates",
            "/budgets",
            "/providers",
            "/stored",
            "/shares",
            "/search/results?q=x",
        ):
            await timed(tab, f"`{url}`", ORDINARY, url)


async def long(server: Server) -> None:
    heading(f"A conversation of {TURNS:,} turns", *COLUMNS)
    async with server.tab() as tab:
        form = await _conversation(tab, TURNS)
        await _in_conversation(tab, form, LARGE)
        await _sends(tab, "Send", LARGE, form, "/echo Hi")
        await _sharing(tab, form, LARGE)
        body = {"model": "glm-5.3", "messages": [{"role": "user", "content": f"Message {n}"} for n in range(2 * TURNS)]}
        await tab.http.get("/import")
        await asyncio.sleep(SECONDS_TO_PASTE)
        await timed(tab, "Import a pasted request", LARGE, "/import", {"source": json.dumps(body), "confirm": "1"})

        heading("A 4 MB prompt, and a reply of 131,072 events", *COLUMNS)
        for language, text in (
            ("English", "lorem ipsum, dolor. " * 200_000),
            ("Chinese", "数据流只读取一次。" * 148_000),
        ):
            draft = new_form() | {"message": text, "edited": "1", "tab": "request"}
            await timed(tab, f"{language}: form and Request tab", LARGE, "/bench/draw", draft)
            form = await _sends(tab, f"{language}: send", LARGE, None, f"/count 1 {text}")
            await timed(tab, f"{language}: open", LARGE, f"/c/{form['conversation']}")
        reply = await tab.send(new_form(), "/bench shape=prose chunks=131072 rate=0")
        await timed(tab, "Open the reply", LARGE, f"/c/{reply.form['conversation']}")
        for name, query in ("first page", ""), ("last page", "from=131000"), ("filter with no match", "q=absent"):
            await timed(tab, f"Inspector: {name}", LARGE, f"/runs/{reply.run_id}/tab/events?{query}")


async def library(server: Server) -> None:
    subprocess.run([sys.executable, "-m", "benchmarks.seed"], cwd=ROOT, env=server.environment, check=True)
    await wait_for_usage_sums(server)
    heading(f"{CONVERSATIONS:,} conversations, and {RUNS:,} runs in 30 days", *COLUMNS)
    async with server.tab() as tab:
        await timed(tab, "New conversation, with the sidebar", ORDINARY, "/")
        for name, query in ("a common word", "the"), ("two words", "sea+rain"), ("no match", "zebra"):
            await timed(tab, f"Search: {name}", LARGE, f"/search/results?q={query}")
        await timed(tab, "Usage", USAGE, "/usage?tz=Asia/Kolkata")
        await timed(tab, "Budgets", LARGE, "/budgets")
        await _sends(tab, "Send", ORDINARY, None, "/echo Hi")


async def storage(server: Server) -> None:
    heading("The database after a 4 MB image", "Turns", "Size")
    image = io.BytesIO()
    Image.frombytes("RGB", (1155, 1155), os.urandom(1155 * 1155 * 3)).save(image, "PNG")
    async with server.tab() as tab:
        chip = await tab.http.post("/images", files={"file": image.getvalue()})
        form = new_form(provider="evolink", model="glm-5.3-flash")
        attached = {"image": last_value('name="image" value', chip.text)}
        for turn in range(1, 201):
            form["head"] = (await tab.send(form | attached, "/echo Go on")).form["head"]
            attached = {}
            if turn in (1, 20, 200):
                row(turn, f"{_database_bytes(server) / 1e6:.1f} MB")


def _database_bytes(server: Server) -> int:
    with closing(sqlite3.connect(server.folder / "playground.sqlite3")) as database:
        [(size,)] = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(size)


async def _conversation(tab: Tab, turns: int) -> Form:
    form = new_form()
    for turn in range(turns):
        text = f"Step {turn}: use **backoff** with `jitter`, and stop after a few tries. " * 4
        form = (await tab.send(form, f"/echo {text}\n\n- one\n- two\n\n```python\nretry({turn})\n```")).form
    return form


async def _in_conversation(tab: Tab, form: Form, target: float) -> None:
    await timed(tab, "Open", target, f"/c/{form['conversation']}")
    for name in "parameters", "request", "code":
        await timed(
            tab, f"Redraw with the {name.title()} tab", target, "/bench/draw", form | {"edited": "1", "tab": name}
        )


async def _sends(tab: Tab, name: str, target: float, form: Form | None, message: str) -> Form:
    """Time five sends until their posts are answered. Without a form, each starts a new conversation."""
    replies = [await tab.send(form or new_form(), message) for _ in range(5)]
    _row(name, [reply.accepted_at for reply in replies], target, None)
    return replies[-1].form


async def _sharing(tab: Tab, form: Form, target: float) -> None:
    id = form["conversation"]
    options = {"audience": "anyone", "include": "reasoning", "head": form["head"]}
    dialog = await timed(tab, "Create a link", target, f"/shares/of/conversation/{id}", options)
    await timed(tab, "Share page", target, re.findall(r"/s/[\w-]{20,}", dialog.text)[0])
    exported = await timed(tab, "Export", target, f"/c/{id}/export.json")
    await timed(tab, "Import the export", target, "/shares/transfer", {}, file=exported.content)


def _row(name: str, times: list[float], target: float, size: int | None) -> None:
    figures = [marked_if_missed(ms(seconds), seconds < target) for seconds in (times[0], median(times))]
    row(name, *figures, ms(target), f"{size / 1000:,.0f} kB" if size else "")
