"""The manual's files, and their HTML. They are part of the product, so their Markdown is trusted."""

import re
from functools import cache
from html import unescape
from pathlib import Path

from django.conf import settings
from msgspec import Struct

from playground.rendering.conversion.elements import add_page_elements
from playground.rendering.limits import WorkLimit
from playground.rendering.markdown import MAX_COLOURED_CHARACTERS
from playground.rendering.parser import parse

FILE_PATTERNS = ("README*.md", "CHANGELOG.md", "docs/*.md", "docs/images/*.png")
README_BY_LANGUAGE = {"en": "README.md", "es": "README.es.md", "zh-hans": "README.zh.md"}

HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>")
IMAGE = re.compile(r"(<img [^>]*>)")
TAG = re.compile(r"<[^>]*>")
NOT_IN_ANCHOR = re.compile(r"[^\w\- ]")


class Page(Struct, frozen=True):
    title: str
    language: str
    # This is the page without its title.
    html: str


@cache
def files() -> dict[str, Path]:
    """Return the files by their paths in the repository. Their addresses are the same, so that their links work."""
    root: Path = settings.ROOT
    return {file.relative_to(root).as_posix(): file for pattern in FILE_PATTERNS for file in root.glob(pattern)}


def page(name: str) -> Page:
    heading, _line_break, source = files()[name].read_text(encoding="utf-8").partition("\n")
    html = HEADING.sub(_with_anchor, parse(source))
    language = next((code for code, readme in README_BY_LANGUAGE.items() if readme == name), "en")
    return Page(heading.removeprefix("# "), language, _with_page_elements(html))


def anchor_of(heading: str) -> str:
    """Return the name that GitHub gives a heading, so that one link works in both places."""
    return NOT_IN_ANCHOR.sub("", heading.lower()).replace(" ", "-")


def _with_anchor(match: re.Match[str]) -> str:
    level, inner = match.groups()
    anchor = anchor_of(unescape(TAG.sub("", inner)))
    return f'<h{level} id="{anchor}">{inner}</h{level}>'


def _with_page_elements(html: str) -> str:
    """Show code and tables as a reply does. A reply's images become links, so the manual's are kept out of that."""
    colouring = WorkLimit(MAX_COLOURED_CHARACTERS)
    pieces = IMAGE.split(html)
    pieces[::2] = [add_page_elements(piece, colouring, formulas=WorkLimit(0)) for piece in pieces[::2]]
    return "".join(pieces)
