"""Writes a request as a program that sends the same body. No snippet holds a key or sends anything twice."""

from collections.abc import Callable

from msgspec import Struct

from playground.language.translation import gettext, gettext_noop
from playground.wire.requests.request import Request

from . import curl, go, javascript, python


class Language(Struct, frozen=True):
    label: str
    # Pygments knows the language by this name.
    lexer: str
    file_name: str
    write: Callable[[Request], str]
    # The hint is a command that installs or runs the snippet, or else a note.
    command: str = ""
    note: str = ""

    @property
    def hint(self) -> str:
        return self.command or gettext(self.note)


# Not translated: the names of languages and the commands.
LANGUAGES = {
    "curl": Language(
        "curl", "bash", "request.sh", curl.write, note=gettext_noop("For bash or zsh. Prints the reply as it arrives.")
    ),
    "python": Language("Python", "python", "main.py", python.write, "pip install openai anthropic"),
    "javascript": Language(
        "JavaScript", "javascript", "main.mjs", javascript.write, "npm install openai @anthropic-ai/sdk"
    ),
    "go": Language("Go", "go", "main.go", go.write, "go run main.go"),
}


def snippets(request: Request) -> dict[str, str]:
    """Return the snippet in each language. The request's uploaded images must already be inlined."""
    return {name: language.write(request) for name, language in LANGUAGES.items()}
