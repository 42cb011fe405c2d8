"""Turns the parser's HTML into the page's: code with its header, formulas, scrolling tables, and no images."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape

from playground.rendering import highlight, maths

_CODE = re.compile(r'<pre><code(?: class="language-([^"]*)")?[^>]*>([^<]*)</code></pre>')
_FORMULA = re.compile(r'<span data-math-style="(inline|display)">([^<]*)</span>')
_DISPLAY_BREAKS = re.compile(r'(?:<br />)?(<span data-math-style="display">[^<]*</span>)(?:<br />)?')
_LINK_OR_IMAGE = re.compile(r'(</?a\b)|<img src="([^"]*)" alt="([^"]*)"[^>]*>')
_REPLACEMENTS = {
    "<table>": '<div class="table" tabindex="0"><table>',
    "</table>": "</table></div>",
    '<input type="checkbox" checked': '<input aria-label="Done" type="checkbox" checked',
    '<input type="checkbox"': '<input aria-label="Not done" type="checkbox"',
}


@dataclass
class Allowance:
    """How much slow work of one kind a text may still ask for. The clock only stops input built to be slow."""

    characters: int
    seconds: float = 1.5

    def spend(self, characters: int, work: Callable[[], str | None]) -> str | None:
        if characters > self.characters or self.seconds <= 0:
            return None
        self.characters -= characters
        started = time.thread_time()
        result = work()
        self.seconds -= time.thread_time() - started
        return result


def dress(html: str, colouring: Allowance, formulas: Allowance) -> str:
    if "<pre>" in html:
        html = _CODE.sub(lambda match: _code(match, colouring), html)
    if "<span data-math" in html:
        html = _FORMULA.sub(lambda match: _formula(match, formulas), _DISPLAY_BREAKS.sub(r"\1", html))
    if "<img" in html:
        html = _without_images(html)
    for old, new in _REPLACEMENTS.items():
        html = html.replace(old, new)
    return html


def code_block(label: str, inner: str) -> str:
    """Both arguments are HTML."""
    return (
        f'<div class="code"><span class="code-head"><span>{label or "text"}</span>'
        '<button type="button" class="copy" data-copy="code">Copy</button></span>'
        f'<pre class="highlight" tabindex="0"><code>{inner}</code></pre></div>'
    )


def _code(match: re.Match[str], colouring: Allowance) -> str:
    label, inner = match[1] or "", match[2].removesuffix("\n")
    if label and len(code := unescape(inner)) <= highlight.MAX_CHARACTERS:
        inner = colouring.spend(len(code), lambda: highlight.highlight(code, label)) or inner
    return code_block(label, inner)


def _formula(match: re.Match[str], formulas: Allowance) -> str:
    latex, display = unescape(match[2]), match[1] == "display"
    # Even the shortest formula costs as much as a few characters more.
    html = formulas.spend(len(latex) + 4, lambda: maths.mathml(latex, display=display))
    html = html or f'<code class="latex">{escape(latex)}</code>'
    return f'<span class="formula" tabindex="0">{html}</span>' if display else html


def _without_images(html: str) -> str:
    """An image becomes a link to it or, inside a link, its description."""
    in_link = False

    def replace(match: re.Match[str]) -> str:
        nonlocal in_link
        tag, address, description = match.groups()
        if tag:
            in_link = tag == "<a"
            return match[0]
        label = description or address or "image"
        return label if in_link else f'<a href="{address}">{label}</a>'

    return _LINK_OR_IMAGE.sub(replace, html)
