"""Cuts text into blocks that can be rendered apart. The cuts do not depend on how the text arrives.

A cut is made only where Markdown is sure to start afresh: around a top-level fence or heading, and at an
unindented line after a blank one, unless it is a list's next item. A missed cut only makes a block larger.
"""

import re
from io import StringIO

from msgspec import Struct

MAX_BLOCKS = 10_000
# A splitter is fed this much at a time, because each line that it is given takes memory of its own.
SLICE_CHARACTERS = 16_000

FENCE = re.compile(r"( {0,3})(`{3,}+(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r"#{1,6}[ \t\n]")
_ITEM = re.compile(r"( {0,3})(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )|[ \t\n])")
_PARTIAL_ITEM = re.compile(r"[-+*]|\d{1,9}[.)]?")
_ITEM_WIDTH = 16
_REPLACED_CHARACTERS = re.compile("[\0\ud800-\udfff\ufdd0-\ufdef]")


def is_blank(text: str) -> bool:
    return not text.strip(" \t\n")


class TextNormaliser:
    """Makes every line end in LF, and turns NUL, surrogates and the characters kept for masks into U+FFFD."""

    def __init__(self) -> None:
        self._after_return = False

    def normalise(self, text: str) -> str:
        if not text:
            return text
        is_rest_of_crlf = self._after_return and text[0] == "\n"
        self._after_return = text[-1] == "\r"
        if is_rest_of_crlf:
            text = text[1:]
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return _REPLACED_CHARACTERS.sub("\ufffd", text)


class BlockSplitter:
    """Takes normalised text and gives back each block's source as soon as it is complete."""

    def __init__(self) -> None:
        self._count = 0
        self._complete: list[str] = []
        self._lines = StringIO()
        self._unfinished: list[str] = []
        self._line_start = ""
        self._has_content = False
        self._after_blank = False
        self._item_indent = 0
        self._fence = ""

    def feed(self, text: str) -> list[str]:
        *lines, rest = text.split("\n")
        for line in lines:
            if self._unfinished:
                line = "".join(self._unfinished) + line
                self._unfinished = []
                self._line_start = ""
            self._read_line(line + "\n")
        if rest:
            self._unfinished.append(rest)
            self._line_start += rest[: _ITEM_WIDTH - len(self._line_start)]
            if self._after_blank and self._starts_block(self._line_start):
                self._cut()
        complete = self._complete
        self._complete = []
        return complete

    def finish(self) -> list[str]:
        complete = []
        if self._unfinished:
            complete = self.feed("\n")
        if self._has_content:
            complete.append(self.open_source())
        return complete

    def open_source(self) -> str:
        return self._lines.getvalue() + "".join(self._unfinished)

    def _read_line(self, line: str) -> None:
        if self._fence:
            self._read_code_line(line)
        elif is_blank(line):
            self._lines.write(line)
            self._after_blank = True
        else:
            self._read_content_line(line)

    def _read_code_line(self, line: str) -> None:
        self._lines.write(line)
        if self._fence not in line:
            return
        fence = FENCE.match(line)
        if fence and self._fence in fence[2] and is_blank(fence[3]):
            self._fence = ""
            self._cut()

    def _read_content_line(self, line: str) -> None:
        fence_marks = ""
        fence = FENCE.match(line)
        if fence and not self._is_inside_item(indent=fence[1]):
            fence_marks = fence[2]
        heading = _HEADING.match(line)
        if fence_marks or heading or (self._after_blank and self._starts_block(line)):
            self._cut()
        self._lines.write(line)
        self._has_content = True
        self._after_blank = False
        self._fence = fence_marks
        if heading:
            self._cut()
            return
        item = _ITEM.match(line)
        if item and not self._is_inside_item(indent=item[1]):
            self._item_indent = item.end()

    def _is_inside_item(self, indent: str) -> bool:
        return 0 < self._item_indent <= len(indent)

    def _starts_block(self, start: str) -> bool:
        """Return whether a line that follows a blank one opens a block, however the line goes on."""
        if start[0] in " \t":
            return False
        return not (self._item_indent and (_ITEM.match(start) or _PARTIAL_ITEM.fullmatch(start)))

    def _cut(self) -> None:
        if self._has_content and self._count < MAX_BLOCKS:
            self._complete.append(self._lines.getvalue())
            self._count += 1
            self._lines = StringIO()
            self._has_content = False
            self._item_indent = 0


def split(text: str) -> list[str]:
    normaliser = TextNormaliser()
    splitter = BlockSplitter()
    blocks = []
    for part in slices(text):
        blocks += splitter.feed(normaliser.normalise(part))
    return blocks + splitter.finish()


def slices(text: str) -> list[str]:
    return [text[start : start + SLICE_CHARACTERS] for start in range(0, len(text), SLICE_CHARACTERS)]


class FencedCode(Struct, frozen=True):
    label: str
    text: str


def fenced_code(source: str) -> FencedCode | None:
    """Return the code of a block that is one fence and nothing else."""
    first_line, _, text = source.lstrip("\n").partition("\n")
    opening = FENCE.match(first_line)
    if not opening:
        return None
    indent, marks, info = opening.groups()
    closing = re.search(rf"^ {{0,3}}{marks[0]}{{{len(marks)},}}+[ \t]*+$", text, re.M)
    if closing:
        if not is_blank(text[closing.end() :]):
            return None
        text = text[: closing.start()]
    if indent:
        text = re.sub(rf"^ {{1,{len(indent)}}}", "", text, flags=re.M)
    return FencedCode(label=fence_label(info), text=text.removesuffix("\n"))


def fence_label(info: str) -> str:
    """Return the first word after a fence's marks, which names the language, or an empty string."""
    return "".join(info.split(maxsplit=1)[:1])
