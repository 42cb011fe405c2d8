"""The ASGI application: Django and the websocket."""

import os
from contextlib import nullcontext
from typing import Any

import django
from django.core.handlers.asgi import ASGIHandler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.site.settings")
django.setup(set_prefix=False)

# These need the apps to be loaded.
from channels.auth import AuthMiddlewareStack  # noqa: E402

from playground.runs.socket import Viewer  # noqa: E402
from playground.runs.worker import worker  # noqa: E402


class Handler(ASGIHandler):
    def create_request(self, scope: Any, body_file: Any) -> Any:
        """Our own server hands over the body as the file that it received it in: see bodies.py."""
        return super().create_request(scope, scope.get("body_file", body_file))


http: Any = Handler()
websocket: Any = AuthMiddlewareStack(Viewer.as_asgi())


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    # Daphne has no lifespan events.
    worker.start()
    with scope.get("body_file", nullcontext()):
        await (websocket if scope["type"] == "websocket" else http)(scope, receive, send)
