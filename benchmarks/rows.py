"""A set of as many multi-turn rows as a set holds: its pages, and the preview of a draft that uses it."""

import json

from .pages import COLUMNS, LARGE, ORDINARY, timed
from .report import heading
from .server import Server
from .tab import Tab

ROWS = 20_000
# The file holds every row, so it has a longer target than a page.
DOWNLOAD = 1.0


async def large_set(server: Server) -> None:
    heading(f"A set of {ROWS:,} rows with three messages each", *COLUMNS)
    async with server.tab() as tab:
        url = await upload_set(tab, row_file(ROWS))
        await timed(tab, "First page", ORDINARY, url)
        await timed(tab, "Last page", ORDINARY, f"{url}?page={ROWS}")
        await timed(tab, "Download", DOWNLOAD, f"{url}/rows.jsonl")
        draft = (await tab.http.post("/experiments/new")).headers["Location"]
        await timed(tab, "A draft’s preview", LARGE, f"{draft}/edit", {"row_set": url.rpartition("/")[2]})


async def upload_set(tab: Tab, file: bytes) -> str:
    """Return the address of the new set."""
    made = await tab.http.post("/experiments/sets/new", files={"file": ("orders.jsonl", file)})
    return made.headers["HX-Redirect"].partition("?")[0]


def row_file(count: int) -> bytes:
    return "\n".join(json.dumps(_row(number)) for number in range(count)).encode()


def _row(number: int) -> dict[str, object]:
    messages = [
        {"role": "user", "content": "Hello."},
        {"role": "assistant", "content": "Hello! How can I help you?"},
        {"role": "user", "content": f"Where is order {number}?"},
    ]
    return {"messages": messages, "expected": "shipped", "expected_tool_call": "find", "mocks": {"find": "Shipped"}}
