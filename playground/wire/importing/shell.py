"""The words of one command, as bash, cmd or PowerShell would split it. Nothing is run or expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

UNCLOSED = "A quote in the command is never closed. Copy the whole command."


class Word(NamedTuple):
    text: str
    # The shell would fill in a variable or a command's output.
    expands: bool = False
    is_input: bool = False


def _tokens(escape: str, quoted: str) -> re.Pattern[str]:
    # A line that starts with an option goes on with the command, even where its continuation mark was lost.
    return re.compile(
        rf"(?P<gap>[^\S\n]++|(?<=\s){escape}\s++|\n\s*+(?=--?[a-zA-Z])|(?<=\s)#[^\n]*+)|(?P<join>{escape}[^\S\n]*+\n)"
        rf"|(?P<end>[\n|;]|&&)|{quoted}|{escape}(?P<escaped>.?)|(?P<bare>[^\s'\"|;&<$@{escape}]++|[&<$@])",
        re.DOTALL,
    )


BASH = _tokens(
    r"\\",
    r"""'(?P<single>[^']*+)'|\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'|"(?P<double>(?:[^"\\]++|\\.)*+)"|(?P<string><<<)"""
    r"""|<<-?[ \t]*+(?P<quote>['"\\]?)(?P<tag>[\w.-]++)['"]?""",
)
POWERSHELL = _tokens(
    "`",
    r"""@'\n(?P<single>.*?)(?:\n'@|\Z)|'(?P<doubled>(?:[^']++|'')*+)'|"(?P<ticked>(?:[^"`\\]++|`.|""|\\"?)*+)\"""",
)
EXPANSION = re.compile(r"(?:[^\\$`]++|\\.|\$(?![A-Za-z_{(]))*+[$`]", re.DOTALL)
TICKED_EXPANSION = re.compile(r"(?:[^`$]++|`.|\$(?![A-Za-z_{(]))*+\$", re.DOTALL)
ANSI = re.compile(r"((?:\\x[0-9a-fA-F]{1,2}|\\[0-3]?[0-7]{1,2})++)|\\(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})|\\(.)")
CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"'}
CMD = re.compile(r'("[^"\n]*+"?)|\^[^\S\n]*+\n++|\^(.)|(\n(?!\s*+--?[a-zA-Z])|[|&])|\n\s*+')
WINDOWS_WORD = re.compile(r'(?:[^\s"\\]++|\\[\\"]?|"(?:[^"\\]++|\\[\\"]?)*+")++|(")')


class Command:
    """The command at the start of a text whose lines end in LF. After its words are read, `end` is where it stops."""

    def __init__(self, text: str) -> None:
        self.text, self.end = text, 0

    def words(self) -> Iterator[Word]:
        line = self.text.partition("\n")[0].rstrip()
        head = re.split(r"['{]", line, maxsplit=1)[0]
        windows = line[:8].lower() == "curl.exe" and not line.endswith("\\")
        if line.endswith((" `", '"`', "'`")) or (windows and (line.startswith(("'", '{`"'), len(head)))):
            return self._split(POWERSHELL)
        if line.endswith("^") or ' ^"' in head or windows or (head.endswith('"') and line.startswith('{""', len(head))):
            return self._cmd(from_browser=' ^"' in head or '"^{' in self.text)
        return self._split(BASH)

    def _split(self, tokens: re.Pattern[str]) -> Iterator[Word]:
        pieces: list[str] = []
        expands = is_input = False
        heredoc = None
        while (token := tokens.match(self.text, self.end)) or self.end == len(self.text):
            kind = token.lastgroup if token else "end"
            if kind in ("gap", "end", "tag", "string"):
                if pieces:
                    yield Word("".join(pieces), expands, is_input)
                    pieces, expands, is_input = [], False, False
                is_input = is_input or kind == "string"
                heredoc = token if kind == "tag" else heredoc
            elif token and kind and kind != "join":
                pieces.append(_unquoted(kind, token[kind]))
                expands = expands or _expands(kind, token)
            if kind == "end" or not token:
                if heredoc:
                    yield self._heredoc(heredoc["tag"], bool(heredoc["quote"]))
                return
            self.end = token.end()
        raise ValueError(UNCLOSED)

    def _heredoc(self, tag: str, quoted: bool) -> Word:
        start = self.text.find("\n", self.end) + 1
        closing = re.compile(rf"^[^\S\n]*+{re.escape(tag)}[^\S\n]*+$", re.MULTILINE).search(self.text, start)
        if not start or not closing:
            raise ValueError("The heredoc never ends. Copy the whole command, with its last line.")
        text, self.end = self.text[start : closing.start()], closing.end()
        if quoted:
            return Word(text, is_input=True)
        return Word(re.sub(r"\\([$`\\])|\\\n", _kept, text), bool(EXPANSION.match(text)), is_input=True)

    def _cmd(self, from_browser: bool) -> Iterator[Word]:
        """cmd takes out its carets, then the program splits what is left by the rules of Windows."""
        pieces = []
        for found in CMD.finditer(self.text):
            pieces += [self.text[self.end : found.start()], found[1] or found[2] or " " * (found[0][0] == "\n")]
            self.end = found.end()
            if found[3]:
                break
        else:
            pieces.append(self.text[self.end :])
            self.end = len(self.text)
        for word in WINDOWS_WORD.finditer("".join(pieces)):
            if word[1]:
                raise ValueError(UNCLOSED)
            # Browsers double every backslash, not only those before a quote.
            yield Word(re.sub(r'\\([\\"])|"', _kept, word[0]) if from_browser else windows_unquoted(word[0]))


def windows_unquoted(text: str) -> str:
    """Backslashes are special only before a quote, and two quotes inside a word are one."""
    return re.sub(r'(\\++)("?)|(?<!^)"("?)|"', _windows_escape, text)


def _windows_escape(found: re.Match[str]) -> str:
    if not found[2]:
        return found[1] or found[3] or ""
    pairs, odd = divmod(len(found[1]), 2)
    return "\\" * pairs + '"' * odd


def _kept(found: re.Match[str]) -> str:
    return found[1] or ""


def _unquoted(kind: str, text: str) -> str:
    match kind:
        case "double":
            return re.sub(r'\\([$`"\\])|\\\n', _kept, text)
        case "ansi":
            # Browsers write a character past U+FFFF as its two halves.
            return ANSI.sub(_ansi, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        case "doubled":
            return text.replace("''", "'")
        case "ticked":
            return re.sub(r'`(.)|""', lambda found: CONTROLS.get(found[1], found[1] or '"'), text, flags=re.DOTALL)
    return text


def _ansi(found: re.Match[str]) -> str:
    if not found[1]:
        return chr(int(found[2][1:], 16)) if found[2] else CONTROLS.get(found[3], found[0])
    data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in found[1].split("\\")[1:])
    with suppress(UnicodeDecodeError):
        return data.decode()
    # Firefox writes the characters up to U+00FF as one byte each.
    return data.decode("latin-1")


def _expands(kind: str, token: re.Match[str]) -> bool:
    if kind == "bare":
        return token[0] == "$" or "`" in token[0]
    pattern = {"double": EXPANSION, "ticked": TICKED_EXPANSION}.get(kind)
    return bool(pattern and pattern.match(token[kind]))
