"""Static files that have been served once. They are sent again from the event loop, with no thread or middleware."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase

MOST_RESPONSES = 128

Key = tuple[str, bytes | None, bytes | None]


class AssetCache:
    def __init__(self) -> None:
        self.responses: dict[Key, HttpResponse] = {}

    def get(self, scope: dict[str, Any]) -> HttpResponse | None:
        if not _asks_for_asset(scope):
            return None
        return self.responses.get(_key_of(scope))

    def offer(self, scope: dict[str, Any], response: HttpResponseBase) -> None:
        """Keep the response if it is a static file that never changes and is the same for everyone."""
        if not (_asks_for_asset(scope) and isinstance(response, HttpResponse)):
            return
        if response.cookies or "immutable" not in response.get("Cache-Control", ""):
            return
        if len(self.responses) >= MOST_RESPONSES:
            self.responses.clear()
        self.responses[_key_of(scope)] = response


def _asks_for_asset(scope: dict[str, Any]) -> bool:
    path: str = scope["path"]
    return path.startswith(settings.STATIC_URL or "") and scope["method"] == "GET"


def _key_of(scope: dict[str, Any]) -> Key:
    """The host is in the key, so that Django still refuses a host that is not allowed."""
    headers = dict(scope["headers"])
    return scope["path"], headers.get(b"host"), headers.get(b"accept-encoding")
