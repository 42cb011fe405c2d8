"""A curl command's address, body and secrets. No message quotes the command, because any word may be a key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from .shell import Command, Word, windows_unquoted

MAX_WORDS = 1000
# At the start of a line, after a prompt, another command or a variable's value.
START = re.compile(
    r"^[^\S\n]*+(?:[^\n#]{0,200}?[$>%|;&❯][^\S\n]*+)??(?:\w++=\S*+ ++)*+(?P<name>curl(?:\.exe)?)\s",
    re.MULTILINE | re.IGNORECASE,
)
SECRET_NAME = re.compile(r"auth|key|token|secret|password|cookie", re.IGNORECASE)
ASSIGNMENT = re.compile(r"\b(\w++) ?= ?[\"']?([^\s\"';&#]++)")
PASSWORD = re.compile(r"//(?:[^\s/:@]*+:)?([^\s/@]++)@")
DATA = {"-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json"}
UPLOADS = {"-F", "--form", "-T", "--upload-file", "--data-urlencode"}
HEADERS = {"-H", "--header"}
CREDENTIALS = {"-u", "--user", "--oauth2-bearer", "-b", "--cookie", "-U", "--proxy-user"}
OTHERS = {"--url", "--request", "--proxy", "--referer", "--user-agent", "--output", "--write-out", "--cacert", "--cert"}
SHORT = re.compile(r"-[a-zA-Z#]*?([dHubUFTXxeAowmcDEK])(.*)", re.DOTALL)


@dataclass
class Curl:
    url: str | None = None
    body: str = ""
    secrets: set[str] = field(default_factory=set)


def read_curl(text: str) -> Curl:
    if not (start := START.search(text)):
        raise ValueError("Paste a curl command, or a request’s JSON body from its opening “{”.")
    command = Command(text[start.start("name") :])
    curl = Curl(secrets=assigned_secrets(text[: start.start("name")]))
    bodies: list[str] = []
    addresses: list[str] = []
    given = None
    for option, word in _options(command.words()):
        if word.is_input:
            given = word
        elif option in DATA:
            bodies.append(_literal(word))
        elif option in UPLOADS:
            raise ValueError("This command sends a form or a file. Import takes a JSON body, given with -d or --json.")
        elif option in CREDENTIALS or (option in HEADERS and SECRET_NAME.search(word.text.partition(":")[0])):
            curl.secrets.update(re.split(r"[:\s]", word.text.strip())[-1:])
        elif option in ("", "--url") and "/" in word.text:
            addresses.append(word.text)
    if START.search(command.text, command.end):
        raise ValueError("This holds more than one curl command. Paste one at a time.")
    curl.url = next((address for address in addresses if "://" in address), addresses[0] if addresses else None)
    curl.body = _body(bodies, given)
    return curl


def assigned_secrets(text: str) -> set[str]:
    """The values in `export API_KEY=…`, `?key=…` and `//user:password@`."""
    return {*PASSWORD.findall(text), *(found[2] for found in ASSIGNMENT.finditer(text) if SECRET_NAME.search(found[1]))}


def _options(words: Iterator[Word]) -> Iterator[tuple[str, Word]]:
    """Each value with its option, which is empty for a word that stands alone."""
    for count, word in enumerate(islice(words, 1, None)):
        if count > MAX_WORDS:
            raise ValueError(f"The command has more than {MAX_WORDS:,} words. Its body needs quotes around it.")
        option, _, value = word.text.partition("=")
        if short := SHORT.fullmatch(word.text):
            option, value = f"-{short[1]}", short[2]
        if word.is_input or not (short or option in DATA | UPLOADS | HEADERS | CREDENTIALS | OTHERS):
            yield "", word
        else:
            yield option, word._replace(text=value) if value else next(words, Word(""))


def _literal(word: Word) -> str:
    if word.expands:
        raise ValueError(
            "The body takes text from a shell variable or a command, such as $NAME or $(…), and nothing is run here. "
            "Put the text itself in its place, or paste the JSON alone."
        )
    return word.text


def _body(bodies: list[str], given: Word | None) -> str:
    if not bodies:
        raise ValueError("The command has no body. Import takes a JSON body, given with -d or --json.")
    if len(bodies) > 1:
        raise ValueError("The command has more than one body. Keep one -d or --json.")
    if (body := bodies[0]) == "@-" and given:
        return _literal(given)
    if body.startswith("@"):
        raise ValueError("The body comes from a file or a pipe (@), which cannot be read here. Paste the JSON itself.")
    if body.startswith(("‘", "’", "“", "”")):
        raise ValueError("The body is in curly quotes, as a word processor writes them. Use straight quotes.")
    # Windows PowerShell hands a body to curl.exe with its quotes still escaped.
    return windows_unquoted(body) if re.match(r'\s*+\{\s*+\\"', body) else body
