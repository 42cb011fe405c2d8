"""The ASGI application: Django and the websocket."""

import os
from typing import Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.site.settings")
django.setup(set_prefix=False)

# These need the apps to be loaded.
from channels.auth import AuthMiddlewareStack  # noqa: E402

from playground.runs.socket import Viewer  # noqa: E402
from playground.runs.worker import worker  # noqa: E402

from .handler import Handler  # noqa: E402

http: Any = Handler()
websocket: Any = AuthMiddlewareStack(Viewer.as_asgi())


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    # Daphne has no lifespan events.
    worker.start()
    await (websocket if scope["type"] == "websocket" else http)(scope, receive, send)
