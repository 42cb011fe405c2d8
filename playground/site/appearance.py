"""The theme and the panes that a browser has chosen.

static/js/shell/appearance.js keeps the choices in cookies, so the server draws each page as it will stay. That also
works for a share, which runs no script.
"""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse
from msgspec import Struct

Handler = Callable[[HttpRequest], HttpResponse]

COOKIE_PREFIX = "glm_playground_"
PATTERNS = {"theme": "light|dark", "sidebar": "open|closed", "side": "open|closed", "width": "[0-9]{3,4}"}


class Appearance(Struct, frozen=True):
    """An empty choice is the default. `side` is the main screen's right pane, and `width` is its width in pixels.

    By default a pane gives way to Compare's columns. One that is "open" stays.
    """

    theme: str = ""
    sidebar: str = ""
    side: str = ""
    width: str = ""


DEFAULT = Appearance()
# Error pages are rendered without their request, so the choices cannot come from a context processor.
_current = ContextVar("appearance", default=DEFAULT)


def current_appearance() -> Appearance:
    return _current.get()


def appearance_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        token = _current.set(_read(request.COOKIES))
        try:
            return get_response(request)
        finally:
            _current.reset(token)

    return middleware


def _read(cookies: Mapping[str, str]) -> Appearance:
    choices = {}
    for name, pattern in PATTERNS.items():
        value = cookies.get(COOKIE_PREFIX + name, "")
        if re.fullmatch(pattern, value):
            choices[name] = value
    return Appearance(**choices)
