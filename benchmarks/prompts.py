"""A prompt with many long versions: its pages, the API, and its export to files and back."""

import json
import random
import subprocess
import sys
import time
from typing import Any

from .pages import COLUMNS, LARGE, ORDINARY, timed
from .report import heading, row
from .server import ROOT, Server
from .tab import last_value

VERSIONS = 500
# These make about 100 kB.
LINES = 1400
WORDS_A_LINE = 11


async def prompts(server: Server) -> None:
    heading(f"A prompt with {VERSIONS} versions of 100 kB", *COLUMNS)
    token = _command(server, "token", "create", "--name", "benchmark").strip()
    async with server.tab() as tab:
        await tab.http.post("/shares/transfer", files={"file": export_file(VERSIONS, LINES)})
        listing = await timed(tab, "The list", ORDINARY, "/prompts")
        url = "/prompts/" + last_value("data-prompt", listing.text)
        await timed(tab, "Its page", LARGE, url)
        await timed(tab, "An early version", LARGE, f"{url}?version=2")
        await timed(tab, "The first version against the last", LARGE, f"{url}?from=1")
        tab.http.headers["Authorization"] = f"Bearer {token}"
        await timed(tab, "The API", ORDINARY, "/api/prompts/long?version=250")

    heading("Its files", "Command", "Duration")
    folder = str(server.folder / "prompts")
    for name, action in ("Export", "export"), ("Export again", "export"), ("Import", "import"):
        start = time.perf_counter()
        _command(server, "prompts", action, folder)
        row(name, f"{time.perf_counter() - start:.0f} s")


def export_file(version_count: int, line_count: int) -> bytes:
    """Each version rewrites one line of the one before."""
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 9))) for _ in range(5000)]

    def line() -> str:
        return " ".join(rng.choices(vocabulary, k=WORDS_A_LINE)) + ".\n"

    lines = [line() for _ in range(line_count)]
    versions: list[dict[str, Any]] = []
    for _ in range(version_count):
        lines[rng.randrange(line_count)] = line()
        settings = {"provider": "zai", "format": "chat", "model": "glm-5.3", "system": "".join(lines)}
        versions.append({"note": line(), "settings": settings})
    prompt = {"name": "long", "versions": versions}
    return json.dumps({"format": "glm-playground", "version": 2, "conversations": [], "prompts": [prompt]}).encode()


def _command(server: Server, *arguments: str) -> str:
    line = [sys.executable, "-m", "playground.site", *arguments]
    return subprocess.run(line, cwd=ROOT, env=server.environment, check=True, capture_output=True, text=True).stdout
