"""A large experiment, from Start to its last cell."""

import asyncio
import html
import time

from .pages import COLUMNS, LARGE, timed
from .product import Product, Tab, found, multipart
from .report import heading, row

ROWS, LEVELS, AT_ONCE = 5000, ["low", "max"], 16
CELLS = ROWS * len(LEVELS)
# The file holds every answer, so it is no page.
EXPORT = 3.0


async def experiment(product: Product) -> None:
    heading(f"An experiment of {CELLS:,} requests, {AT_ONCE} at once", *COLUMNS)
    async with product.tab() as tab:
        before = product.process.memory_info().rss
        url, start = await _start(tab), time.perf_counter()
        for share, state in (0.5, "half done"), (0.9, "nine tenths done"), (1, "finished"):
            await _until(tab, url, int(share * CELLS))
            seconds, after = time.perf_counter() - start, product.process.memory_info().rss
            await timed(tab, f"Page, {state}", LARGE, url)
            await timed(tab, f"Page as if uncached, {state}", LARGE, f"{url}?uncached=1")
            if share != 0.9:
                await timed(tab, f"CSV, {state}", EXPORT, f"{url}/results.csv")
    heading("The whole experiment", "Duration", "Server’s memory before", "After")
    row(f"{seconds:.0f} s", f"{before / 1e6:.0f} MB", f"{after / 1e6:.0f} MB")


async def _start(tab: Tab) -> str:
    url = (await tab.http.post("/experiments/new")).headers["Location"]
    texts = {"prompt": "/echo {{n}}", "rows": "n,answer\n" + "\n".join(f"{n},{n}" for n in range(ROWS))}
    texts |= {"check": "equals", "limit": "1024", "cap": "100", "at_once": str(AT_ONCE)}
    lists = {"axis": ["provider", "reasoning_effort"], "vary.provider": ["evolink"], "vary.reasoning_effort": LEVELS}
    draft = await tab.http.post(f"{url}/edit", data=lists, files=multipart(texts))
    texts |= {"start": "1", "promise": html.unescape(found('name="promise" value', draft.text))}
    if "HX-Redirect" not in (await tab.http.post(f"{url}/edit", data=lists, files=multipart(texts))).headers:
        raise SystemExit("The experiment did not start.")
    return url


async def _until(tab: Tab, url: str, ended: int) -> None:
    """It asks as often as the open page does."""
    while (state := found("data-state", page := (await tab.http.get(url)).text)) != "finished":
        if state != "running":
            raise SystemExit(f"The experiment is {state}.")
        if ended < CELLS and int(found(f'max="{CELLS}" value', page)) >= ended:
            return
        await asyncio.sleep(3)
