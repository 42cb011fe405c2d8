"""The only addresses that the proxy forwards. The caller chooses among them, and never writes a provider's address."""

import re
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from playground.catalog.types import Format, Provider

PREFIX = "/proxy/"
ADDRESS = re.compile(r"/proxy/([^/]+)/v1/(.+)")
# An id that begins with a dot could name the folder above.
STORED_ADDRESS = re.compile(r"responses/(\w[\w.:=-]*)(/input_items)?", re.ASCII)

Kind = Literal["call", "count", "models", "stored"]

POSTS: dict[str, tuple[Kind, Format, str]] = {
    "chat/completions": ("call", "chat", ""),
    "responses": ("call", "responses", ""),
    "messages": ("call", "messages", ""),
    "responses/input_tokens": ("count", "responses", "/input_tokens"),
    "messages/count_tokens": ("count", "messages", "/count_tokens"),
}


class Route(Struct, frozen=True):
    provider_id: str
    method: str
    # Only a call is a run. The others cost nothing, and are not recorded.
    kind: Kind
    format: Format
    # This follows the provider's own path for the format.
    suffix: str = ""
    response_id: str = ""

    def format_at(self, provider: Provider) -> Format:
        """Return the format whose address and key header to use. A list of models belongs to any of them."""
        if self.kind == "models" and self.format not in provider.paths:
            return next(iter(provider.paths), self.format)
        return self.format

    def path_at(self, provider: Provider) -> str:
        path = provider.paths[self.format_at(provider)]
        if self.kind == "models":
            return path.removesuffix("/completions").rpartition("/")[0] + "/models"
        return path + self.suffix


def route_of(method: str, path: str, client_format: Format) -> Route | None:
    """Return None for an address that is not forwarded."""
    address = ADDRESS.fullmatch(path)
    if address is None:
        return None
    provider_id, rest = address.groups()
    if method == "POST" and rest in POSTS:
        return Route(provider_id, method, *POSTS[rest])
    if method == "GET" and rest == "models":
        return Route(provider_id, method, "models", client_format)
    stored = STORED_ADDRESS.fullmatch(rest)
    if stored is None:
        return None
    response_id, items = stored.groups("")
    if method == "GET" or (method == "DELETE" and not items):
        return Route(provider_id, method, "stored", "responses", f"/{quote(response_id)}{items}", response_id)
    return None


def client_format(path: str, headers: dict[str, str]) -> Format:
    """Return the format that the client speaks, even if its address is wrong."""
    if path.endswith("/chat/completions"):
        return "chat"
    if "/v1/responses" in path:
        return "responses"
    if "/v1/messages" in path or "anthropic-version" in headers:
        return "messages"
    return "chat"
