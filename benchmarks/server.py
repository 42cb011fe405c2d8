"""A real server, with the Demo provider on loopback in the place of EvoLink, SeedRouter and Z.ai."""

import asyncio
import importlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from websockets.asyncio.client import connect
from websockets.typing import Origin

from .tab import Tab, new_form

ROOT = Path(__file__).parent.parent
# Loading certificates is slow, so the clients share one context.
CERTIFICATES = httpx.create_ssl_context()
# A server that has just started is busy with site/server/warming.py for about half of this time.
PREPARING_SECONDS = 1
POLL_SECONDS = 0.1


@dataclass
class Server:
    url: str
    cookies: dict[str, str]
    process: psutil.Process
    folder: Path
    environment: dict[str, str]

    @property
    def cpu_seconds(self) -> float:
        """Return the processor time of all its threads so far."""
        times = self.process.cpu_times()
        return times.user + times.system

    @property
    def memory_bytes(self) -> int:
        return self.process.memory_info().rss

    @property
    def headers(self) -> dict[str, str]:
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return {"Cookie": cookie, "X-CSRFToken": self.cookies["glm_playground_csrf"]}

    async def wait_for_row(self, query: str) -> None:
        """Wait until this query finds a row in the server's SQLite database."""
        with closing(sqlite3.connect(self.folder / "playground.sqlite3")) as database:
            while not database.execute(query).fetchall():
                await asyncio.sleep(POLL_SECONDS)

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        socket_url = self.url.replace("http", "ws") + "/socket"
        async with (
            httpx.AsyncClient(base_url=self.url, headers=self.headers, verify=CERTIFICATES, timeout=300) as http,
            connect(socket_url, origin=Origin(self.url), additional_headers=self.headers, max_size=None) as socket,
        ):
            yield Tab(http, socket)


@contextmanager
def running_server() -> Iterator[Server]:
    """Start a server on a new data folder, sign in as its owner, and warm it up with one reply."""
    with tempfile.TemporaryDirectory() as folder, _process("playground.demo", dict(os.environ)) as (_, demo_url):
        environment = _environment(folder, demo_url)
        with _signed_in(environment) as server:
            asyncio.run(_warm_up(server))
            yield server


@contextmanager
def two_processes(beside: Server) -> Iterator[list[Server]]:
    """Start two servers that share a new PostgreSQL and Redis, and have the same provider as `beside`."""
    # The tests' helpers have no types, and only this needs them.
    services = importlib.import_module("tests.faults.services")
    with services.PostgreSQL() as database, services.Redis() as redis, tempfile.TemporaryDirectory() as folder:
        environment = beside.environment | {
            "PLAYGROUND_DATA_DIR": folder,
            "DATABASE_URL": database.empty_database(),
            "REDIS_URL": redis.url,
            "PLAYGROUND_SECRET_KEY": "s" * 50,
            "PLAYGROUND_ENCRYPTION_KEY": "e" * 50,
        }
        with _signed_in(environment) as first, _signed_in(environment) as second:
            yield [first, second]


@contextmanager
def _signed_in(environment: dict[str, str]) -> Iterator[Server]:
    with _process("playground.site", environment) as (pid, sign_in_link):
        cookies = dict(httpx.get(sign_in_link).cookies)
        url = sign_in_link.partition("/enter")[0]
        yield Server(url, cookies, psutil.Process(pid), Path(environment["PLAYGROUND_DATA_DIR"]), environment)


def _environment(folder: str, demo_url: str) -> dict[str, str]:
    environment = os.environ | {"PLAYGROUND_DATA_DIR": folder}
    environment |= dict.fromkeys(["PLAYGROUND_PUBLIC_URL", "DATABASE_URL", "REDIS_URL", "BIGMODEL_API_KEY"], "")
    for name in "EVOLINK", "SEEDROUTER", "ZAI", "BIGMODEL":
        environment |= {f"{name}_BASE_URL": demo_url, f"{name}_API_KEY": "benchmark-key"}
    return environment


async def _warm_up(server: Server) -> None:
    async with server.tab() as tab:
        await tab.send(new_form(), "/bench shape=code chunks=100 rate=0")
    await asyncio.sleep(PREPARING_SECONDS)


@contextmanager
def _process(module: str, environment: dict[str, str]) -> Iterator[tuple[int, str]]:
    """Run a module on a free port. Yield its process id and the address that it prints."""
    command = [sys.executable, "-m", module, "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            words = process.stdout.readline().split()
            if not words:
                raise SystemExit(f"{module} did not start.")
            yield process.pid, words[-1]
        finally:
            process.terminate()
