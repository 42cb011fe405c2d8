"""Serves static files. They need no collectstatic, no sign-in and no database."""

import gzip
import mimetypes
from functools import lru_cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from . import modules
from .files import static_files

# This is Python's own table, because the system's may call a script plain text.
MEDIA_TYPES = mimetypes.MimeTypes()
# With this first line, Chromium compiles a script in the background while it arrives.
# Otherwise the page stops to compile each function at its first call.
COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"


@login_not_required
@require_safe
@vary_on_headers("Accept-Encoding")
def asset(request: HttpRequest, version: str, name: str) -> HttpResponse:
    """Serve a static file, or several whose names are joined by commas. Only the current version may be cached."""
    names = dict.fromkeys(name.split(","))
    if not names.keys() <= static_files().keys():
        raise Http404
    if settings.DEBUG:
        modules.forget_modules()
        _compressed.cache_clear()
    is_current_version = request.path.startswith(settings.STATIC_URL or "")
    caching = "no-cache"
    if is_current_version and not settings.DEBUG:
        caching = "public, max-age=31536000, immutable"
    media_type, _encoding = MEDIA_TYPES.guess_type(name)
    headers = {"Cache-Control": caching}
    content = _compressed(tuple(names))
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        headers["Content-Encoding"] = "gzip"
    else:
        content = gzip.decompress(content)
    return HttpResponse(content, f"{media_type}; charset=utf-8", headers=headers)


@lru_cache(maxsize=64)
def _compressed(names: tuple[str, ...]) -> bytes:
    content = b"".join(map(_content, names))
    if names[0].endswith(".js"):
        content = COMPILE_HINT + content
    return gzip.compress(content, compresslevel=6)


def _content(name: str) -> bytes:
    if name.startswith(modules.FOLDER):
        return modules.read_module(name).as_script().encode()
    return static_files()[name].read_bytes()
