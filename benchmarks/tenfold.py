"""Measures how time and memory grow with the input. Each job runs at two sizes, each time on a new server."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable

from .experiments import LEVELS, start_large_experiment
from .prompts import LINES, export_file
from .report import growth, heading, row
from .rows import row_file, upload_set
from .server import Server, running_server
from .tab import Tab, last_value, new_form, require_complete

SAMPLE_SECONDS = 0.005
SENTENCE = "The parcel left the depot on Monday morning. "

# A job makes its input, and returns the work that is to be measured.
Work = Callable[[Server, Tab], Awaitable[None]]
Job = Callable[[int], Work]


def import_log(calls: int) -> Work:
    log = "\n".join(json.dumps(_logged_call(number)) for number in range(calls)).encode()

    async def work(server: Server, tab: Tab) -> None:
        response = await tab.http.post("/traffic/import", files={"file": log})
        await server.wait_for_row("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM traffic_call WHERE analysis IS NULL)")
        await _get(tab, response.headers["Location"])

    return work


def use_test_set(rows: int) -> Work:
    file = row_file(rows)

    async def work(server: Server, tab: Tab) -> None:
        url = await upload_set(tab, file)
        await _get(tab, f"{url}/rows.jsonl")
        draft = (await tab.http.post("/experiments/new")).headers["Location"]
        (await tab.http.post(f"{draft}/edit", data={"row_set": url.rpartition("/")[2]})).raise_for_status()

    return work


def run_experiment(requests: int) -> Work:
    async def work(server: Server, tab: Tab) -> None:
        url = await start_large_experiment(tab, requests // len(LEVELS))
        await server.wait_for_row("SELECT 1 FROM experiments_experiment WHERE state = 'finished'")
        await _get(tab, url)
        await _get(tab, f"{url}/results.csv")

    return work


def import_versions(versions: int) -> Work:
    return _import_prompt(export_file(versions, LINES))


def import_long_prompt(kilobytes: int) -> Work:
    return _import_prompt(export_file(2, LINES * kilobytes // 100))


def send_message(kilobytes: int) -> Work:
    message = "/count 1 " + SENTENCE * (kilobytes * 1000 // len(SENTENCE))

    async def work(server: Server, tab: Tab) -> None:
        reply = await tab.send(new_form(), message)
        require_complete([reply])
        await _get(tab, f"/c/{reply.form['conversation']}")

    return work


def paste_request(messages: int) -> Work:
    history = [{"role": ("user", "assistant")[n % 2], "content": f"{n}: {SENTENCE}"} for n in range(messages)]
    form = {"source": json.dumps({"model": "glm-5.3", "messages": history}), "confirm": "1"}

    async def work(server: Server, tab: Tab) -> None:
        url = (await tab.http.post("/import", data=form)).headers["HX-Redirect"]
        export = await _get(tab, f"{url}/export.json")
        response = await tab.http.post("/shares/transfer", files={"file": export.encode()})
        await _get(tab, response.headers["Location"])

    return work


JOBS: list[tuple[str, Job, int]] = [
    ("Import and analyse a log of {:,} calls", import_log, 10_000),
    ("Upload, download and preview a test set of {:,} rows", use_test_set, 20_000),
    ("Run an experiment of {:,} requests, and download its results", run_experiment, 5000),
    ("Import a prompt with {:,} versions, and compare two", import_versions, 500),
    ("Import two versions of {:,} kB, and compare them", import_long_prompt, 1000),
    ("Send a message of {:,} kB, and open it", send_message, 4000),
    ("Paste a request of {:,} messages, export it and import that", paste_request, 4000),
]


async def tenfold(_unused_server: Server) -> None:
    heading("Against a tenth of the input", "Job", "Time", "Growth", "Most memory added", "Growth")
    for name, job, size in JOBS:
        small_seconds, small_bytes = await asyncio.to_thread(_measure_on_new_server, job(size // 10))
        seconds, added_bytes = await asyncio.to_thread(_measure_on_new_server, job(size))
        time_figures = f"{seconds:.2f} s", growth(small_seconds, seconds)
        memory_figures = f"{added_bytes / 2**20:.0f} MiB", growth(small_bytes, added_bytes)
        row(name.format(size), *time_figures, *memory_figures)


def _measure_on_new_server(work: Work) -> tuple[float, int]:
    with running_server() as server:
        return asyncio.run(_measure(server, work))


async def _measure(server: Server, work: Work) -> tuple[float, int]:
    """Return the seconds that the work takes, and the most memory that it adds to the server's."""
    async with server.tab() as tab:
        idle_bytes = server.memory_bytes
        peak_bytes = idle_bytes
        start = time.perf_counter()
        task = asyncio.ensure_future(work(server, tab))
        while not task.done():
            await asyncio.wait([task], timeout=SAMPLE_SECONDS)
            peak_bytes = max(peak_bytes, server.memory_bytes)
        await task
        return time.perf_counter() - start, peak_bytes - idle_bytes


def _logged_call(number: int) -> dict[str, object]:
    messages = [{"role": "system", "content": SENTENCE * 20}, {"role": "user", "content": f"{number}: {SENTENCE}"}]
    choice = {"message": {"role": "assistant", "content": "Noted."}, "finish_reason": "stop"}
    response = {"choices": [choice], "usage": {"prompt_tokens": 220, "completion_tokens": 3}}
    return {"request": {"model": "glm-5.3", "messages": messages}, "response": response}


def _import_prompt(file: bytes) -> Work:
    async def work(server: Server, tab: Tab) -> None:
        await tab.http.post("/shares/transfer", files={"file": file})
        id = last_value("data-prompt", await _get(tab, "/prompts"))
        await _get(tab, f"/prompts/{id}?from=1")

    return work


async def _get(tab: Tab, url: str) -> str:
    return (await tab.http.get(url)).raise_for_status().text
