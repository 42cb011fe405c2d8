"""A large experiment, from Start to its last cell."""

import asyncio
import html
import time

from .pages import COLUMNS, LARGE, timed
from .report import heading, row
from .server import Server
from .tab import Tab, last_value, multipart

ROWS = 5000
LEVELS = ["low", "max"]
PARALLEL_REQUESTS = 16
CELLS = ROWS * len(LEVELS)
# The file holds every answer, so it has a longer target than a page.
EXPORT = 3.0


async def experiment(server: Server) -> None:
    heading(f"An experiment of {CELLS:,} requests, {PARALLEL_REQUESTS} at once", *COLUMNS)
    async with server.tab() as tab:
        before = server.memory_bytes
        url = await start_large_experiment(tab)
        start = time.perf_counter()
        for share, state in (0.5, "half done"), (0.9, "nine tenths done"), (1, "finished"):
            await _wait_until_ended(tab, url, int(share * CELLS))
            seconds = time.perf_counter() - start
            after = server.memory_bytes
            await timed(tab, f"Page, {state}", LARGE, url)
            await timed(tab, f"Page as if uncached, {state}", LARGE, f"{url}?uncached=1")
            if share != 0.9:
                await timed(tab, f"CSV, {state}", EXPORT, f"{url}/results.csv")
    heading("The whole experiment", "Duration", "Server’s memory before", "After")
    row(f"{seconds:.0f} s", f"{before / 1e6:.0f} MB", f"{after / 1e6:.0f} MB")


async def start_large_experiment(tab: Tab, rows: int = ROWS) -> str:
    url = (await tab.http.post("/experiments/new")).headers["Location"]
    texts = {"prompt": "/echo {{n}}", "rows": "n,answer\n" + "\n".join(f"{n},{n}" for n in range(rows))}
    texts |= {"check": "equals", "limit": "1024", "cap": "100", "at_once": str(PARALLEL_REQUESTS)}
    lists = {"axis": ["provider", "reasoning_effort"], "vary.provider": ["evolink"], "vary.reasoning_effort": LEVELS}
    draft = await tab.http.post(f"{url}/edit", data=lists, files=multipart(texts))
    texts |= {"start": "1", "promise": html.unescape(last_value('name="promise" value', draft.text))}
    response = await tab.http.post(f"{url}/edit", data=lists, files=multipart(texts))
    if "HX-Redirect" not in response.headers:
        raise SystemExit("The experiment did not start.")
    return url


async def _wait_until_ended(tab: Tab, url: str, ended: int) -> None:
    """Wait until this many requests have ended, asking as often as the open page does."""
    while True:
        page = (await tab.http.get(url)).text
        state = last_value("data-state", page)
        if state == "finished":
            return
        if state != "running":
            raise SystemExit(f"The experiment is {state}.")
        if ended < CELLS and int(last_value(f'max="{CELLS}" value', page)) >= ended:
            return
        await asyncio.sleep(3)
