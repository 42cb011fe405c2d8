"""Base URLs as people paste them."""

import httpx

from playground.catalog.types import Provider

PASTED_ENDINGS = ("/chat/completions", "/responses", "/messages", "/models")


def origin_of(url: str) -> str:
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


def custom_base_url(text: str) -> str:
    """A bare origin gets /v1, where vLLM, SGLang and llama.cpp serve."""
    origin, path = _split(text)
    if ending := next((ending for ending in PASTED_ENDINGS if path.endswith(ending)), None):
        return origin + path.removesuffix(ending)
    return origin + (path or "/v1")


def provider_origin(text: str, provider: Provider) -> str:
    """Drops a pasted /v1, or any start of the provider's own paths."""
    origin, path = _split(text)
    steps = [own.split("/") for own in (*provider.paths.values(), "/v1")]
    starts = {"/".join(step[:length]) for step in steps for length in range(len(step) + 1)}
    return origin + path.removesuffix(max((start for start in starts if path.endswith(start)), key=len))


def _split(text: str) -> tuple[str, str]:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL as error:
        raise ValueError(f"This is not a URL: {error}") from None
    if url.scheme not in ("http", "https") or not url.host or "%" in url.host or (url.port or 0) > 65535:
        raise ValueError("Give a full address that starts with http:// or https://, such as http://127.0.0.1:8000/v1.")
    if url.userinfo or url.query or url.fragment:
        raise ValueError("Leave out any user name, password or query: the address is shown in requests.")
    return origin_of(str(url)), url.raw_path.decode().rstrip("/?")
