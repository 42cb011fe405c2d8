"""A real server, with the Demo provider on loopback in the place of EvoLink and SeedRouter."""

import asyncio
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

ROOT = Path(__file__).parent.parent
Form = dict[str, str]
CERTIFICATES = httpx.create_ssl_context()


@dataclass
class Product:
    url: str
    cookies: dict[str, str]
    process: psutil.Process
    folder: Path
    environment: dict[str, str]

    @property
    def cpu(self) -> float:
        """Seconds, of every thread so far."""
        return sum(self.process.cpu_times()[:2])

    @property
    def headers(self) -> dict[str, str]:
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return {"Cookie": cookie, "X-CSRFToken": self.cookies["glm_playground_csrf"]}

    @asynccontextmanager
    async def tab(self) -> AsyncIterator["Tab"]:
        async with (
            httpx.AsyncClient(base_url=self.url, headers=self.headers, verify=CERTIFICATES, timeout=300) as http,
            connect(
                self.url.replace("http", "ws") + "/socket",
                origin=Origin(self.url),
                additional_headers=self.headers,
                max_size=None,
            ) as socket,
        ):
            yield Tab(http, socket)


@dataclass
class Sent:
    """One reply, as the page got it. Times are seconds from pressing Send."""

    form: Form
    run: str
    accepted: float
    frames: list[float] = field(default_factory=list)
    bytes: int = 0
    status: str = ""


@dataclass
class Tab:
    """Does what the page's scripts do."""

    http: httpx.AsyncClient
    socket: ClientConnection

    async def send(self, form: Form, message: str) -> Sent:
        request = self.http.build_request("POST", "/bench/send", files=multipart(form | {"message": message}))
        start = time.perf_counter()
        page = (await self.http.send(request)).raise_for_status().text
        sent = Sent(
            form | {"head": found('name="head" value', page)}, found("data-run", page), time.perf_counter() - start
        )
        await self.socket.send(json.dumps({"watch": sent.run}))
        async for data in self.socket:
            sent.bytes += len(data.encode() if isinstance(data, str) else data)
            frame = json.loads(data)
            if frame.get("confirm"):
                await self.socket.send(data)
            if frame.get("changes"):
                sent.frames.append(time.perf_counter() - start)
            if frame.get("done"):
                break
        ending = await self.http.get(found("data-ending", page))
        sent.status, sent.bytes = found("data-status", ending.text), sent.bytes + len(ending.content)
        return sent


def multipart(form: Form) -> dict[str, tuple[None, str]]:
    """As the main screen posts: percent-encoding is slow to undo."""
    return {name: (None, value) for name, value in form.items()}


def found(attribute: str, page: str) -> str:
    """The last value of an attribute."""
    return str(re.findall(f'{attribute}="([^"]*)"', page)[-1])


def new_form(format: str = "chat", provider: str = "seedrouter", model: str = "glm-5.3") -> Form:
    form = {"conversation": secrets.token_hex(8), "provider": provider, "format": format, "model": model}
    return form | {"stream": "true"} | ({"max_tokens": "131072"} if format == "messages" else {})


@contextmanager
def product() -> Iterator[Product]:
    with tempfile.TemporaryDirectory() as folder, _process("playground.demo", dict(os.environ)) as (_, demo):
        environment = os.environ | {"PLAYGROUND_DATA_DIR": folder, "PLAYGROUND_PUBLIC_URL": ""}
        environment |= {"DATABASE_URL": "", "REDIS_URL": ""}
        for name in "EVOLINK", "SEEDROUTER", "ZAI":
            environment |= {f"{name}_BASE_URL": demo, f"{name}_API_KEY": "benchmark-key"}
        with _process("playground.site", environment) as (pid, link):
            cookies = dict(httpx.get(link).cookies)
            running = Product(link.partition("/enter")[0], cookies, psutil.Process(pid), Path(folder), environment)
            asyncio.run(_warm_up(running))
            yield running


async def _warm_up(running: Product) -> None:
    async with running.tab() as tab:
        await tab.send(new_form(), "/bench shape=code chunks=100 rate=0")


@contextmanager
def _process(module: str, environment: dict[str, str]) -> Iterator[tuple[int, str]]:
    """Its id, and the address that it prints."""
    command = [sys.executable, "-m", module, "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.pid, next(iter(process.stdout or ())).split()[-1]
        finally:
            process.terminate()
