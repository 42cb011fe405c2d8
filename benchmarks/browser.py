"""Chromium's main thread while a long reply streams."""

import shutil

from playwright.async_api import Page, async_playwright

from playground.demo.script.bench import SHAPES

from .report import growth, heading, row
from .server import Server
from .streams import LONG, SHORT, TOOL

RATE = 10_000


async def browser(server: Server) -> None:
    heading(f"Browser CPU at {RATE:,} chunks a second", "Shape", f"{SHORT:,} chunks", f"{LONG:,} chunks", "Growth")
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = await chromium.new_context(base_url=server.url, viewport={"width": 1440, "height": 900})
        for name, value in server.cookies.items():
            await context.add_cookies([{"name": name, "value": value, "url": server.url}])
        for shape in SHAPES:
            short = await _cpu_seconds(await context.new_page(), shape, SHORT)
            long = await _cpu_seconds(await context.new_page(), shape, LONG)
            row(shape, f"{short:.2f} s", f"{long:.2f} s", growth(short, long))
        await chromium.close()


async def _cpu_seconds(page: Page, shape: str, chunks: int) -> float:
    await page.goto("/?provider=seedrouter&format=responses")
    if shape == "arguments":
        await page.click("#group-tools summary")
        await page.fill("[name=tools]", TOOL["tools"])
    await page.fill("[name=message]", f"/bench shape={shape} chunks={chunks} rate={RATE}")
    await page.wait_for_timeout(500)
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable")

    async def seconds() -> float:
        metrics = (await session.send("Performance.getMetrics"))["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))

    before = await seconds()
    await page.evaluate(
        """() => new Promise((done) => {
          document.addEventListener("reply-ended", () => requestAnimationFrame(() => setTimeout(done)));
          document.getElementById("send").click();
        })"""
    )
    used = await seconds() - before
    await page.close()
    return used
