"""A request on a page: as it goes over the wire, and as code."""

from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe

from playground.rendering.highlight import highlight
from playground.wire.folding import folded_body
from playground.wire.request import Request
from playground.wire.snippets import LANGUAGES, snippets

register = template.Library()


@register.filter
def coloured(code: str, language: str = "json") -> SafeString:
    return mark_safe(highlight(code, language))


@register.inclusion_tag("runs/request.html")
def request_view(request: Request) -> dict[str, Any]:
    body, folded = folded_body(request)
    return {"url": request.url, "headers": request.headers(), "body": body, "folded": folded}


@register.inclusion_tag("runs/snippets.html")
def snippets_view(request: Request, group: str) -> dict[str, Any]:
    """`group` is unique on the page."""
    code = snippets(request)
    return {"snippets": [(name, language, code[name]) for name, language in LANGUAGES.items()], "group": group}
