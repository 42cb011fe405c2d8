"""Describes where a snippet sends its request, in the terms of the official SDKs."""

from urllib.parse import quote, urlsplit

from msgspec import Struct

from playground.catalog.types import Format
from playground.wire.formats import CODECS
from playground.wire.http.call import Timeouts
from playground.wire.requests.request import Request

from .literals import string

TIMEOUT_SECONDS = int(Timeouts().silence)
# Without a key of its own, an SDK would send the one in OPENAI_API_KEY or ANTHROPIC_API_KEY.
NO_KEY = "unused"


class Method(Struct, frozen=True):
    client: str
    name: str
    # The SDK adds this to its base URL.
    path: str


METHODS: dict[Format, Method] = {
    "chat": Method("OpenAI", "chat.completions.create", "/chat/completions"),
    "responses": Method("OpenAI", "responses.create", "/responses"),
    "messages": Method("Anthropic", "messages.create", "/v1/messages"),
}


def address(request: Request) -> str:
    """Return the URL, without the characters that each language's client would treat in its own way."""
    parts = urlsplit(request.url)
    return parts._replace(path=quote(parts.path, safe="/%:@!$&'()*+,;=")).geturl()


def base_and_path(request: Request) -> tuple[str, str | None]:
    """Return the SDK's base URL, and the path to ask for if the SDK's own does not lead to the endpoint."""
    url = address(request)
    sdk_path = METHODS[request.format].path
    if url.endswith(sdk_path):
        return url.removesuffix(sdk_path), None
    base, _, last = url.rpartition("/")
    return base, f"/{last}"


def takes_token(request: Request) -> bool:
    """Return whether the key is the SDK's auth token, which every version sends as Bearer, and not its API key."""
    return request.format == "messages" and request.key_header != "x-api-key"


def own_headers(request: Request, key: str, omitted: str) -> list[str]:
    """Return the SDK's default headers. Without them it sends a newer API version, and any key as Bearer."""
    entries = [f"{string(name)}: {string(value)}" for name, value in CODECS[request.format].headers.items()]
    if request.key_header == "x-api-key":
        entries += [f'"X-Api-Key": {key}', f'"Authorization": {omitted}']
    return entries
