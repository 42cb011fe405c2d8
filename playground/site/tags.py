"""Template tags that every page has."""

import secrets
from datetime import datetime
from functools import cache
from typing import Any

from django import template
from django.conf import settings
from django.template.defaulttags import CsrfTokenNode
from django.urls import reverse
from django.utils.html import format_html, json_script
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation.trans_real import DjangoTranslation
from django.views.i18n import JavaScriptCatalog

from .appearance import current_appearance
from .repeats import KEY_FIELD

register = template.Library()
register.simple_tag(current_appearance)


@register.simple_tag
def page_key() -> str:
    """Return a new key for the guard against repeated posts."""
    return secrets.token_hex(16)


@register.simple_tag(takes_context=True)
def post_tokens(context: template.Context) -> SafeString:
    """Return the hidden inputs that every posted form needs: the CSRF token and a page key."""
    csrf_input = CsrfTokenNode().render(context)
    return format_html('{}<input type="hidden" name="{}" value="{}">', csrf_input, KEY_FIELD, page_key())


@register.simple_tag
def script_catalog() -> str:
    """Return the element that carries the translations for static/js/language.js. English needs none."""
    language = get_language() or settings.LANGUAGE_CODE
    if language.partition("-")[0] == "en":
        return ""
    return _catalog_element(language)


@cache
def _catalog_element(language: str) -> SafeString:
    view = JavaScriptCatalog()
    view.translation = DjangoTranslation(language, domain="djangojs")
    return json_script(view.get_catalog(), "script-catalog")


@register.inclusion_tag("page_link.html", takes_context=True)
def page_link(context: template.Context, name: str, label: str, symbol: str, pages: str = "") -> dict[str, Any]:
    """Render a link in a list of pages. The label must already be translated, and `symbol` names its icon.

    The link is the current one on every page under its address, or only on those whose URL names `pages` lists.
    """
    url = reverse(name)
    request = context["request"]
    is_current = request.path.startswith(url)
    if pages:
        is_current = request.resolver_match.url_name in pages.split()
    return {"url": url, "label": label, "symbol": symbol, "current": is_current}


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> SafeString:
    """Include the templates that `TEMPLATE_SLOTS` lists under this name."""
    assert context.template
    engine = context.template.engine
    return mark_safe("".join(engine.get_template(each).render(context) for each in settings.TEMPLATE_SLOTS[name]))


@register.filter
def moment(when: datetime) -> SafeString:
    """Show the time in UTC. A page with scripts turns it into the reader's own time."""
    return format_html('<time datetime="{}" data-local>{}</time>', when.isoformat(), f"{when:%Y-%m-%d %H:%M} UTC")
