"""Daphne, started in this process."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any

from daphne.server import Server
from twisted.internet import defer

from playground.runs.worker import worker

from .asgi import application


class Playground(Server):  # type: ignore[misc]
    def listen_error(self, failure: Any) -> None:
        print(f"{failure.getErrorMessage()} Choose another address with --host or --port.", file=sys.stderr)

    def kill_all_applications(self) -> Any:
        """Daphne's last step before it stops: by then every run is saved."""
        saved = defer.Deferred.fromFuture(asyncio.ensure_future(worker.shut_down()))
        return saved.addBoth(lambda _: Server.kill_all_applications(self))


def serve(host: str, port: int, on_listening: Callable[[int], None]) -> None:
    def ready() -> None:
        if not server.listening_addresses:
            sys.exit(1)
        on_listening(server.listening_addresses[0][1])
        asyncio.get_event_loop().call_soon(worker.start)

    interface = host.replace(":", r"\:")
    server = Playground(application, [f"tcp:port={port}:interface={interface}:backlog=1024"], ready_callable=ready)
    server.run()
