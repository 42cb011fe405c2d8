"""The one place that calls comrak. Its HTML holds no markup from the text, but is not yet sanitised.

Where chat text and CommonMark disagree, the character at fault is masked for the parser and restored in its
output, so that code, which the masks also pass through, comes out unchanged.
"""

import re
from urllib.parse import quote

import comrak

# Twice what 131,072 tokens come to.
MAX_BLOCK_CHARACTERS = 1_100_000
MAX_STRAY_OPENERS = 200
MAX_AT_SIGNS_A_LINE = 100
MAX_BRACKETS_A_URL = 1000

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.tasklist = _EXTENSIONS.autolink = True
_EXTENSIONS.math_dollars = _EXTENSIONS.math_latex = _EXTENSIONS.cjk_friendly_emphasis = True
_OUTPUT = comrak.RenderOptions()
_OUTPUT.escape = _OUTPUT.hardbreaks = _OUTPUT.compact_html = True

_DOLLAR, _ANGLE, _NEWLINE, _PIPE, _TILDE, _URL_END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3", "\ufdd4", "<\ufdd5"
_RESTORED = {_DOLLAR: "$", _ANGLE: "&lt;", _NEWLINE: "\n", _PIPE: "|", _TILDE: "~", "&lt;\ufdd5": ""}
_RESTORED |= {quote(_DOLLAR): "$", quote(_TILDE): "~", quote(_URL_END): ""}

_LONE_SIGN = re.compile(r"\\.|\$+|~+")
_LEADING_TAG = re.compile(r"^([ \t>*+\-\d.)]*+)<(?![\w+.-]++[:@][^\s<>]*+>)", re.M)
_URL_BEFORE_CJK = re.compile(r"(?<![<(])https?://[^\s<>，。；：！？、（）「」]*+([，。；：！？、（）「」])?")
_TABLE_ROW = re.compile(r"^[ \t>]*+\|.*", re.M)
_INLINE_FORMULA = re.compile(r"\\\((?:[^\\]|\\[^()])*+\\\)")
_FENCED_OR_DISPLAY = re.compile(
    r"(?P<fence>`{3,}+|~{3,}+).*?(?:(?P=fence)|\Z)|`[^`\n]*+`"
    r"|(?P<formula>\\\[(?:[^\\`\n]|\\[^\[\]`]|\n(?!\n))*+\\\]|\$\$(?:[^$`\n]|\n(?!\n))*+\$\$)",
    re.S,
)
_LINE_BREAK = re.compile(r"\n(?:>[ >]*+)?")
_DELIMITER_ROW = re.compile(r"^[ \t>|:-]++$", re.M)
_AT_SIGN = re.compile(r"@|&#0*+64;|&#x0*+40;|&commat;", re.I)
_BARE_URL = re.compile(r"(?:://|www\.)[^ \t\n]*+", re.I)
_ESCAPE = re.compile(r"\\(.)")


def parse(source: str) -> str:
    masked = _mask(source)
    html = comrak.render_markdown(masked, _EXTENSIONS, None, _OUTPUT)
    if masked != source:
        for mask, original in _RESTORED.items():
            html = html.replace(mask, original)
    return html


def is_too_costly(source: str) -> bool:
    checks = (_has_sparse_table, _has_stray_openers, _has_crowded_addresses, _has_bracketed_url)
    return len(source) > MAX_BLOCK_CHARACTERS or any(check(source) for check in checks)


def _has_sparse_table(source: str) -> bool:
    """Short rows under a wide header are padded to its width."""
    if "|" not in source:
        return False
    columns = max((row.count("|") for row in _DELIMITER_ROW.findall(source)), default=0)
    return columns * source.count("\n") > len(source) + 1000


def _has_stray_openers(source: str) -> bool:
    """Each formula that never closes is searched to the end of its paragraph."""
    if source.count("\\") <= MAX_STRAY_OPENERS:
        return False
    brackets = "".join(sign for sign in _ESCAPE.findall(source) if sign in "()[]")
    strays = brackets.count("(") - brackets.count("()") + brackets.count("[") - brackets.count("[]")
    return strays > MAX_STRAY_OPENERS


def _has_crowded_addresses(source: str) -> bool:
    """comrak recurses for each email address in a line, and a stack overflow there ends the process."""
    if "@" not in source and "&" not in source:
        return False
    return any(len(_AT_SIGN.findall(line)) > MAX_AT_SIGNS_A_LINE for line in source.split("\n"))


def _has_bracketed_url(source: str) -> bool:
    """A bare address is read again for each bracket trimmed off its end."""
    if source.count(")") <= MAX_BRACKETS_A_URL:
        return False
    return any(url.count(")") > MAX_BRACKETS_A_URL for url in _BARE_URL.findall(source))


def _mask(source: str) -> str:
    if "$" in source or "~" in source:
        source = _LONE_SIGN.sub(_mask_lone_sign, source)
    if "<" in source:
        # A tag that starts a line would turn the Markdown under it into one raw HTML block.
        source = _LEADING_TAG.sub(rf"\1{_ANGLE}", source)
    if "\\[" in source or "$$" in source:
        source = _FENCED_OR_DISPLAY.sub(_join_formula_lines, source)
    if "\\(" in source and "|" in source:
        source = _TABLE_ROW.sub(_mask_formula_pipes, source)
    if "://" in source and not source.isascii():
        source = _URL_BEFORE_CJK.sub(_end_url, source)
    return source


def _mask_lone_sign(match: re.Match[str]) -> str:
    """Only a pair of dollars or tildes is markup: "$5 to $9" and "1~2 or 3~4" are prose."""
    run = match[0]
    if run[0] == "$" and len(run) != 2:
        return _DOLLAR * len(run)
    return _TILDE if run == "~" else run


def _join_formula_lines(match: re.Match[str]) -> str:
    """A formula's line such as "=" or "- b" must not start a heading or a list."""
    if not match["formula"]:
        return match[0]
    line_start = match.string[max(0, match.start() - 8) : match.start()].rpartition("\n")[2]
    return _LINE_BREAK.sub(_NEWLINE, match[0]) if line_start.startswith(">") else match[0].replace("\n", _NEWLINE)


def _mask_formula_pipes(row: re.Match[str]) -> str:
    return _INLINE_FORMULA.sub(lambda formula: formula[0].replace("|", _PIPE), row[0])


def _end_url(match: re.Match[str]) -> str:
    """Chinese puts no space after an address, so its punctuation has to end the link."""
    return match[0][:-1] + _URL_END + match[1] if match[1] else match[0]
