"""Uploaded images: checked, made to fit what the provider takes, and stored once."""

import base64
import hashlib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from django.utils import timezone
from PIL import ExifTags, ImageOps
from PIL import Image as Pillow

from playground.accounts.models import User
from playground.wire.formats.base import Unsendable
from playground.wire.request import Request
from playground.wire.transcript import UPLOAD_SCHEME, Image, Message

from .models import Archive, Picture

MAX_UPLOAD_BYTES = 40 * 2**20
MAX_UPLOAD_PIXELS = 80_000_000
READABLE = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"]
# What the provider takes.
MAX_BYTES = 5_000_000
MAX_SIDE = 6000
MEDIA_TYPES = {"JPEG": "image/jpeg", "PNG": "image/png"}
UNUSED_FOR = timedelta(days=1)
HTTPS_URL = re.compile(r"https://[^\s\0/][^\s\0]{0,8000}", re.IGNORECASE)
GONE = "An attached image is no longer on the server. Attach it again."


@dataclass(frozen=True)
class Fitted:
    data: bytes
    media_type: str
    # What was done to it, in words; empty if the bytes are the user's own.
    note: str = ""


def fit(data: bytes) -> Fitted:
    """Raises ValueError with a message for the person."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise ValueError(f"The file is over {MAX_UPLOAD_BYTES >> 20} MB.")
    try:
        image = Pillow.open(io.BytesIO(data), formats=READABLE)
        if image.width * image.height > MAX_UPLOAD_PIXELS:
            raise Pillow.DecompressionBombError
        image.load()
        changes = {
            "turned upright": image.getexif().get(ExifTags.Base.Orientation, 1) not in (0, 1),
            f"converted from {image.format}": image.format not in MEDIA_TYPES,
            "made smaller": len(data) >= MAX_BYTES or max(image.size) > MAX_SIDE,
        }
        if not any(changes.values()):
            return Fitted(data, MEDIA_TYPES[image.format or ""])
        return _converted(image, " and ".join(change for change, needed in changes.items() if needed))
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning):
        raise ValueError(f"The image has over {MAX_UPLOAD_PIXELS // 10**6} megapixels.") from None
    except (OSError, SyntaxError, ValueError):
        raise ValueError("It is damaged, or not a JPEG, PNG, WebP, GIF or AVIF image. Save HEIC as JPEG.") from None


def store(owner: User, fitted: Fitted) -> Image:
    digest = hashlib.sha256(fitted.data).hexdigest()
    if not Picture.objects.filter(owner=owner, digest=digest).update(uploaded=timezone.now()):
        picture = Picture(owner=owner, digest=digest, media_type=fitted.media_type, data=fitted.data)
        Picture.objects.bulk_create([picture], ignore_conflicts=True)
    return Image(UPLOAD_SCHEME + digest)


def from_data_url(url: str) -> Fitted:
    try:
        data = base64.b64decode(url.partition(";base64,")[2])
    except ValueError:
        raise ValueError("The data URL is not valid base64.") from None
    return fit(data)


def from_url(owner: User, url: str) -> tuple[Image, str]:
    """The image and a note. A data URL is stored as an upload; an https one is the provider's to fetch, never ours."""
    if url.startswith("data:"):
        fitted = from_data_url(url)
        return store(owner, fitted), fitted.note
    if not HTTPS_URL.fullmatch(url):
        raise ValueError("Give an image address that starts with https://, with no spaces in it.")
    return Image(url), ""


def digests_in(messages: Iterable[Message]) -> set[str]:
    return {image.digest for message in messages for image in message.images if image.digest}


def keep(archive: Archive, messages: Iterable[Message]) -> None:
    """The messages' images will last as long as the archive."""
    if digests := digests_in(messages):
        found = Picture.objects.filter(owner=archive.owner_id, digest__in=digests).values_list("pk", flat=True)
        if len(found) < len(digests):
            raise Unsendable(GONE)
        archive.pictures.add(*found)


def embedded(request: Request, owner_id: int) -> Request:
    """The request as it is sent."""

    @cache
    def data_url(digest: str) -> str:
        if not (picture := Picture.objects.filter(owner=owner_id, digest=digest).first()):
            raise Unsendable(GONE)
        return picture.data_url

    return request.with_images(data_url)


def remove_unused(ids: Iterable[int] | None = None) -> None:
    """Those of `ids`, or else old uploads, that no archive holds."""
    unused = Picture.objects.filter(archive=None).only("pk")
    (unused.filter(uploaded__lt=timezone.now() - UNUSED_FOR) if ids is None else unused.filter(pk__in=ids)).delete()


def _converted(original: Pillow.Image, changes: str) -> Fitted:
    image = ImageOps.exif_transpose(original)
    format = "PNG" if image.has_transparency_data or original.format in ("PNG", "GIF", "BMP") else "JPEG"
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    side = MAX_SIDE
    while True:
        image.thumbnail((side, side))
        image.save(output := io.BytesIO(), format, quality=88, compress_level=3)
        if output.tell() < MAX_BYTES:
            note = f"{changes.capitalize()[0]}{changes[1:]}: now a {image.width} × {image.height} {format}."
            return Fitted(output.getvalue(), MEDIA_TYPES[format], note)
        side = int(max(image.size) * 0.95 * (MAX_BYTES / output.tell()) ** 0.5)
