"""A snapshot as HTML: for a page of this server, or as one file that needs nothing else."""

import base64
import hashlib
import re
import secrets
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders

from playground.sharing.models import Snapshot
from playground.sharing.snapshots import images
from playground.sharing.snapshots.capture import content_of
from playground.sharing.subjects import RenderContext, Subject
from playground.storage.fields import plain_text

from .frames import render_frame

# Every page of the site links these, so only a file has to add them.
SITE_STYLES = ("base", "controls", "page")
SHARE_STYLES = ("prose", "reply", "wire", "share")


def page_styles(subject: Subject[Any]) -> tuple[str, ...]:
    return SHARE_STYLES + subject.styles


def page_content(subject: Subject[Any], snapshot: Snapshot, images_url: str, position: int, as_written: bool) -> bytes:
    """Return the HTML under the title, for the page that has the turn at `position`."""
    chunks = _render(
        subject, snapshot, images_url, requests_url="?turn=", pages_url="?at=", position=position, as_written=as_written
    )
    return b"".join(map(str.encode, chunks))


def unfolded(content: bytes, anchor: str) -> bytes:
    """Open the folds of one message. No text can hold this tag, because its "<" would be escaped."""
    tag = f'<details data-fold="{anchor}"'.encode()
    return content.replace(tag, tag + b" open")


def file_chunks(subject: Subject[Any], snapshot: Snapshot) -> Iterator[bytes]:
    """Yield the HTML file, with its styles and images in it."""
    css = "".join(_static_text(f"css/{name}.css") for name in SITE_STYLES + page_styles(subject))
    css_digest = base64.b64encode(hashlib.sha256(css.encode()).digest()).decode()
    context = {"share": snapshot, "css": css, "css_digest": css_digest}
    before, after = render_frame("sharing/file.html", context)

    # No text in the snapshot can hold this marker, so only real images are rewritten.
    marker = secrets.token_hex(16)
    yield before.encode()
    for chunk in _render(subject, snapshot, images_url=marker):
        yield from _with_images(chunk.encode(), marker.encode(), snapshot)
    yield after.encode()


def _render(subject: Subject[Any], snapshot: Snapshot, images_url: str, **paging: Any) -> Iterator[str]:
    context = RenderContext(images_url, partial(images.embedded, snapshot), images.sizes(snapshot), **paging)
    return map(plain_text, subject.render(content_of(snapshot, subject.content_type), context))


def _with_images(html: bytes, marker: bytes, snapshot: Snapshot) -> Iterator[bytes]:
    """Yield the HTML with a data URL in the place of each image's address."""
    position = 0
    for address in re.finditer(rb"%s(\w+)" % marker, html):
        yield html[position : address.start()]
        image = images.find(snapshot, address[1].decode())
        yield image.data_url.encode() if image else b"data:,"
        position = address.end()
    yield html[position:]


@cache
def _static_text(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
