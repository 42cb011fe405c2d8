"""The template tags that put style sheets, scripts and icons on a page.

`styles` and `scripts` only name what a template needs. `assets` then loads all of it, with one request for each kind.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from . import modules
from .files import static_files
from .icons import ICONS

# These are scripts from other packages. They are sent as they are, and every other name is a module of ours.
LIBRARIES = {"htmx": "django_htmx/htmx-2.min.js"}

register = template.Library()


@dataclass
class Needs:
    styles: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)


@register.simple_tag(takes_context=True)
def styles(context: template.Context, *names: str) -> str:
    _needs_of(context).styles.extend(f"css/{name}.css" for name in names)
    return ""


@register.simple_tag(takes_context=True)
def scripts(context: template.Context, *names: str) -> str:
    _needs_of(context).modules.extend(LIBRARIES.get(name, f"{modules.FOLDER}{name}.js") for name in names)
    return ""


@register.simple_tag(takes_context=True)
def assets(context: template.Context) -> SafeString:
    """Load the style sheets that have been named so far, and the modules with their imports."""
    if settings.DEBUG:
        modules.forget_modules()
    needs = _needs_of(context)
    link = _element('<link rel="stylesheet" href="{}">', tuple(needs.styles))
    script = _element('<script defer src="{}"></script>', modules.modules_to_run(tuple(needs.modules)))
    needs.styles.clear()
    needs.modules.clear()
    return mark_safe(link + script)


@register.simple_tag
def icon(name: str) -> SafeString:
    return ICONS[name]


@register.simple_tag
@cache
def logo() -> SafeString:
    return mark_safe(static_files()["favicon.svg"].read_text(encoding="utf-8").strip())


def _needs_of(context: template.Context) -> Needs:
    # The first of these dictionaries is shared by all the templates of one page.
    page_state: dict[Any, Any] = context.render_context.dicts[0]
    needs: Needs = page_state.setdefault(Needs, Needs())
    return needs


def _element(html: str, files: tuple[str, ...]) -> str:
    if not files:
        return ""
    return format_html(html, f"{settings.STATIC_URL}{','.join(files)}")
